"""Deleting a gallery, and saying beforehand what goes and what stays."""

from dataclasses import dataclass

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from faceweb.accounts.models import AuditEntry, User, audit
from faceweb.attendance.models import CheckIn, Mark, Tap
from faceweb.core.errors import RefusedError
from faceweb.core.pages import counted
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery
from faceweb.history.models import Snapshot
from faceweb.people.models import Photo
from faceweb.runtime import database
from faceweb.schedule.signals import announce


@dataclass(frozen=True)
class Losses:
    gallery: Gallery

    @property
    def goes(self) -> list[str]:
        gallery = self.gallery
        marks = Mark.objects.filter(meeting__gallery=gallery).count()
        return [
            f"{counted(gallery.meetings.count(), 'meeting')}, of which {gallery.meetings.held().count():,} held",
            f"{counted(marks, 'mark')}, with their history, and {counted(gallery.check_ins.count(), 'check-in')}",
            counted(gallery.leave.count(), "period of leave", "periods of leave"),
            counted(gallery.sightings.count(), "sighting"),
            f"{counted(gallery.memberships.count(), 'membership')} and {counted(gallery.groups.count(), 'group')}",
            counted(gallery.keys.filter(revoked=None).count(), "kiosk or key", "kiosks and keys"),
            "Its timetable, days off, settings, model and unanswered invitations",
        ]

    @property
    def stays(self) -> list[str]:
        people = self.gallery.past_and_present()
        elsewhere = policy.current_memberships(Gallery.objects.exclude(pk=self.gallery.pk)).values("person")
        photos, alone = Photo.objects.filter(person__in=people).count(), people.exclude(pk__in=elsewhere).count()
        return [
            f"{counted(people.count(), 'person', 'people')}, with their consent, accounts and marks in other galleries",
            f"Their {counted(photos, 'photo')}. The photos of those in no other gallery ({alone:,}) are deleted "
            f"within {settings.KEEP_UNUSED_PHOTOS.days} days, unless they join one",
            "Staff's accounts, rooms and their kiosks, holidays and the audit log",
        ]


@transaction.atomic
def delete_gallery(gallery: Gallery, by: User | None) -> None:
    if not policy.is_administrator(by):
        raise RefusedError("Only an administrator can delete a gallery.")
    marks, number = Mark.objects.filter(meeting__gallery=gallery).count(), gallery.pk
    in_rooms = list(gallery.meetings.not_cancelled().filter(room__isnull=False, opens__lte=timezone.now()))
    _delete_evidence(gallery)
    gallery.delete()
    announce(in_rooms, by, "Another gallery was deleted.")  # Meetings next to these were judged with them in mind.
    audit(by, AuditEntry.Action.GALLERY, f"Gallery {number} was deleted, with {counted(marks, 'mark')}.")
    transaction.on_commit(database.scrub)


def _delete_evidence(gallery: Gallery) -> None:
    """Django would first load every check-in and sighting, twice. The database refuses if anything still needs one."""
    check_ins, sightings = gallery.check_ins.all(), gallery.sightings.all()
    Mark.objects.filter(meeting__gallery=gallery).delete()
    Tap.objects.filter(check_in__gallery=gallery).delete()
    Snapshot.objects.filter(sighting__gallery=gallery).delete()
    check_ins._raw_delete(check_ins.db)
    for model in (Mark, CheckIn):
        model.objects.filter(sighting__in=sightings).update(sighting=None)
    sightings._raw_delete(sightings.db)
