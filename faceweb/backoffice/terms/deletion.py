"""Deleting a gallery, and saying beforehand what goes and what stays."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import transaction
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from faceweb.accounts.models import AuditEntry, User, audit
from faceweb.attendance.models import CheckIn, Mark, Tap
from faceweb.backoffice.sample.people import unused_samples
from faceweb.core.errors import RefusedError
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
        counts: dict[str, Any] = {
            _("Meetings"): gallery.meetings,
            _("Meetings that were held"): gallery.meetings.held(),
            _("Marks, with their history"): Mark.objects.filter(meeting__gallery=gallery),
            _("Check-ins"): gallery.check_ins,
            _("Periods of leave"): gallery.leave,
            _("Entries in the history"): gallery.sightings,
            _("Memberships"): gallery.memberships,
            _("Groups"): gallery.groups,
            _("Kiosks and keys"): gallery.keys.filter(revoked=None),
        }
        if gallery.is_sample:
            counts[_("Sample students")] = unused_samples(gallery)
        return [
            *(f"{label}: {rows.count()}" for label, rows in counts.items()),
            _("Its timetable, days off, settings, model and unanswered invitations"),
        ]

    @property
    def stays(self) -> list[str]:
        people = self.gallery.past_and_present().exclude(pk__in=unused_samples(self.gallery))
        elsewhere = policy.current_memberships(Gallery.objects.exclude(pk=self.gallery.pk)).values("person")
        count, photos = people.count(), Photo.objects.filter(person__in=people).count()
        alone, days = people.exclude(pk__in=elsewhere).count(), settings.KEEP_UNUSED_PHOTOS.days
        return [
            _("People, with their consent, accounts and marks in other galleries: %(count)s") % {"count": count},
            _(
                "Their photos: %(photos)s. The photos of those in no other gallery (%(alone)s) are deleted within "
                "%(days)s days, unless they join one"
            )
            % {"photos": photos, "alone": alone, "days": days},
            _("Staff's accounts, rooms and their kiosks, holidays and the audit log"),
        ]


@transaction.atomic
def delete_gallery(gallery: Gallery, by: User | None) -> None:
    if not policy.is_administrator(by):
        raise RefusedError(_("Only an administrator can delete a gallery."))
    marks, number = Mark.objects.filter(meeting__gallery=gallery).count(), gallery.pk
    in_rooms = list(gallery.meetings.not_cancelled().filter(room__isnull=False, opens__lte=timezone.now()))
    samples = unused_samples(gallery)
    _delete_evidence(gallery)
    gallery.delete()
    samples.delete()  # Not an erasure: they are nobody, so there is nothing to remember or to suppress.
    announce(
        in_rooms, by, gettext_noop("Another gallery was deleted.")
    )  # Meetings next to these were judged with them in mind.
    audit(by, AuditEntry.Action.GALLERY, f"Gallery {number} was deleted, with {marks} mark{pluralize(marks)}.")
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
