"""The remedy for one person enrolled twice."""

from django.db import transaction

from faceweb.accounts.models import User
from faceweb.attendance import people as attendance
from faceweb.core.errors import RefusedError
from faceweb.galleries import memberships
from faceweb.history.models import Sighting
from faceweb.people.models import Person
from faceweb.people.signals import Change, announce
from faceweb.privacy.erasure import erase


@transaction.atomic
def merge(kept: Person, double: Person, by: User) -> None:
    """Give one person the double's photos, memberships and attendance, then erase the double. It cannot be undone."""
    if not (kept.consents and double.consents):
        raise RefusedError("Both must have consented.")
    double.photos.exclude(source__in=kept.photos.values("source")).update(person=kept)
    memberships.combine(kept, double)
    Sighting.objects.filter(first_named=double).update(first_named=kept)
    double.sightings.update(person=kept)
    attendance.combine(kept, double, by)
    if double.user and not kept.user:
        kept.user, double.user = double.user, None
        double.save(update_fields=["user"])
        kept.save(update_fields=["user"])
    Person.objects.filter(pk=kept.pk).update(merged=[*kept.merged, *double.uuids])
    erase(double, by, lasting=False)
    announce([kept.pk], Change.FACE_DATA)
