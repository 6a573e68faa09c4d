"""The remedy for one person enrolled twice."""

from django.db import transaction

from faceweb.accounts.models import User
from faceweb.attendance.models import Status
from faceweb.core.errors import RefusedError
from faceweb.people.models import Person
from faceweb.people.signals import Change, announce
from faceweb.privacy.erasure import erase


@transaction.atomic
def merge(kept: Person, double: Person, by: User) -> None:
    """Move the double's photos, memberships and attendance over, then erase the double.

    Where both have a mark, the better one is kept.
    """
    if not (kept.consents and double.consents):
        raise RefusedError("Both must have consented.")
    double.photos.exclude(source__in=kept.photos.values("source")).update(person=kept)
    for theirs in double.memberships.all():
        ours, _ = kept.memberships.get_or_create(
            gallery=theirs.gallery, defaults={"since": theirs.since, "until": theirs.until}
        )
        ours.since, ours.until = (
            min(ours.since, theirs.since),
            ours.until and theirs.until and max(ours.until, theirs.until),
        )
        ours.save()
    for rank, status in enumerate(Status.values):  # from present down to absent
        better = double.marks.filter(status__in=Status.values[:rank]).values("meeting")
        kept.marks.filter(status=status, meeting__in=better).delete()
    double.marks.exclude(meeting__in=kept.marks.values("meeting")).update(person=kept)
    double.mark_changes.update(person=kept)
    double.sightings.update(person=kept)
    if double.user and not kept.user:
        kept.user, double.user = double.user, None
        double.save(update_fields=["user"])
        kept.save(update_fields=["user"])
    Person.objects.filter(pk=kept.pk).update(merged=[*kept.merged, *double.uuids])
    erase(double, by, lasting=False)
    announce([kept.pk], Change.FACE_DATA)
