"""Deleting what has been kept for long enough. Marks stay."""

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from faceweb.devices.models import Pairing
from faceweb.enrolment.models import Draft, Invitation
from faceweb.galleries.models import Membership
from faceweb.history.models import Sighting, Snapshot
from faceweb.people.models import Person, Photo, forget_faces
from faceweb.privacy import scratch
from faceweb.recognisers.models import Description, Job
from faceweb.runtime import database, free_space, submissions, throttle
from faceweb.runtime.models import Heartbeat
from faceweb.schedule.models import TimetableDraft
from faceweb.staff.models import StaffInvitation
from recognition.methods import METHODS

BATCH = 5000  # sightings per transaction, so that cameras are not kept waiting


def enforce() -> None:
    scratch.remove_abandoned()
    now = timezone.now()
    Snapshot.objects.filter(taken__lt=now - settings.KEEP_UNKNOWN_FACES, sighting__person=None).delete()
    Snapshot.objects.filter(taken__lt=now - settings.KEEP_THUMBNAILS).delete()
    while old := list(
        Sighting.objects.filter(at__lt=now - settings.KEEP_SIGHTINGS).values_list("pk", flat=True)[:BATCH]
    ):
        Sighting.objects.filter(pk__in=old).delete()
    _forget_unused_faces()
    Description.objects.exclude(method_version__in=[method.version for method in METHODS.values()]).delete()
    AccessAttempt.objects.filter(attempt_time__lt=now - settings.AXES_COOLOFF_TIME).delete()
    Draft.objects.filter(created__lt=now - Draft.LIFETIME).delete()
    TimetableDraft.objects.filter(created__lt=now - TimetableDraft.LIFETIME).delete()
    Invitation.objects.filter(expires__lt=now - Invitation.KEPT_AFTER_EXPIRY).delete()
    StaffInvitation.objects.filter(expires__lt=now - StaffInvitation.KEPT_AFTER_EXPIRY).delete()
    Pairing.objects.filter(created__lt=now - Pairing.LIFETIME).delete()
    Session.objects.filter(expire_date__lt=now).delete()
    Heartbeat.objects.filter(at__lt=Heartbeat.recent()).delete()
    Job.objects.filter(state=Job.State.DONE, touched__lt=now - settings.KEEP_THUMBNAILS).delete()
    submissions.forget_old()
    throttle.forget_old()
    free_space.release()
    database.scrub()


@transaction.atomic
def _forget_unused_faces() -> None:
    now = timezone.now()
    in_a_gallery = Exists(Membership.objects.not_ended(now.date()).filter(person=OuterRef("pk")))
    Person.objects.filter(in_a_gallery, unused_since__isnull=False).update(unused_since=None)
    Person.objects.filter(~in_a_gallery, unused_since=None).update(unused_since=now)
    overdue = Person.objects.filter(unused_since__lt=now - settings.KEEP_UNUSED_PHOTOS)
    forget_faces(list(overdue.filter(Exists(Photo.objects.filter(person=OuterRef("pk")))).values_list("pk", flat=True)))
