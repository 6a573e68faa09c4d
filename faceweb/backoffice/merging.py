"""The remedy for one person enrolled twice."""

from django.db import transaction

from faceweb.accounts.models import User
from faceweb.attendance.models import Status
from faceweb.people.models import Person
from faceweb.people.signals import Change, announce
from faceweb.privacy.erasure import erase
from faceweb.web import RefusedError


@transaction.atomic
def merge(kept: Person, double: Person, by: User) -> None:
    """Move the double's photos, memberships and attendance over, then erase the double.

    Where both have a mark, the one that says that they attended is kept.
    """
    if not (kept.consents and double.consents):
        raise RefusedError("Both must have consented.")
    double.photos.exclude(source__in=kept.photos.values("source")).update(person=kept)
    double.memberships.exclude(gallery__in=kept.galleries.all()).update(person=kept)
    attended = [Status.PRESENT, Status.LATE]
    kept.marks.exclude(status__in=attended).filter(
        meeting__in=double.marks.filter(status__in=attended).values("meeting")
    ).delete()
    double.marks.exclude(meeting__in=kept.marks.values("meeting")).update(person=kept)
    double.mark_changes.update(person=kept)
    double.sightings.update(person=kept)
    if double.user and not kept.user:
        kept.user, double.user = double.user, None
        double.save(update_fields=["user"])
        kept.save(update_fields=["user"])
    erase(double, by, lasting=False)
    announce([kept.pk], Change.FACE_DATA)
