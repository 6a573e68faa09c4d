"""Devices and staff record facts. Marks are judged from those, and only `marks.py` writes them."""

from __future__ import annotations

from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from faceweb.accounts.models import User
from faceweb.attendance.judging.facts import ATTENDED, Direction, Source, Status
from faceweb.devices.models import Key, Room
from faceweb.galleries.models import Gallery
from faceweb.history.models import Sighting
from faceweb.people.models import Person, Photo
from faceweb.schedule.models import Meeting

__all__ = [
    "ATTENDED",
    "Badge",
    "CheckIn",
    "Coverage",
    "Decision",
    "Direction",
    "Leave",
    "Mark",
    "MarkChange",
    "MemberRequest",
    "Source",
    "Status",
    "Tap",
]


class CheckIn(models.Model):
    """Evidence that a person was there. It is kept as long as marks are, also when its sighting has expired."""

    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="check_ins", db_index=False)
    person = models.ForeignKey(Person, models.CASCADE, related_name="check_ins")
    since = models.DateTimeField()
    until = models.DateTimeField()
    direction = models.CharField(max_length=3, choices=Direction, blank=True)
    source = models.CharField(max_length=10, choices=Source)
    reason = models.CharField(max_length=200, blank=True)
    device = models.ForeignKey(Key, models.SET_NULL, null=True, related_name="+")
    room = models.ForeignKey(Room, models.RESTRICT, null=True, related_name="+")
    sighting = models.ForeignKey(Sighting, models.SET_NULL, null=True, related_name="check_ins")
    meeting = models.ForeignKey(Meeting, models.CASCADE, null=True, related_name="check_ins", db_index=False)
    browser = models.CharField(max_length=32, blank=True)  # of a member's own device; see live/browsers.py
    tied = models.BooleanField(default=False)  # to `meeting`, whatever the time. If not, the time says where it counts
    withdrawn = models.BooleanField(default=False)  # it was not this person; kept so that this can be undone

    class Meta:
        indexes = [
            models.Index(name="check_in_by_meeting", fields=["meeting", "person"]),
            models.Index(name="untied_check_ins", fields=["gallery", "since"], condition=Q(tied=False)),
        ]
        constraints = [
            models.CheckConstraint(name="check_in_runs_forward", condition=Q(until__gte=F("since"))),
            models.CheckConstraint(name="tied_to_a_meeting", condition=Q(tied=False) | Q(meeting__isnull=False)),
        ]

    def __str__(self) -> str:
        return f"Check-in {self.pk}"


class Tap(models.Model):
    """Staff named a face that was unknown. It holds all that came of that, so that it can be undone whole."""

    face = models.UUIDField()  # of the `UnknownFace`
    check_in = models.OneToOneField(CheckIn, models.CASCADE, related_name="tap")
    photos = models.ManyToManyField(Photo, related_name="+")
    has_taught = models.BooleanField(default=False)  # it stays true when the photos are deleted
    at = models.DateTimeField(default=timezone.now)
    undone = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="face_named_once", fields=["face"], condition=Q(undone=None))]

    def __str__(self) -> str:
        return f"Tap {self.pk}"


class Leave(models.Model):
    """A person is excused for these days, whatever meetings fall in them, now or later."""

    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="leave")
    person = models.ForeignKey(Person, models.CASCADE, related_name="leave")
    first_day = models.DateField()
    last_day = models.DateField()
    reason = models.CharField(max_length=200)
    at = models.DateTimeField(default=timezone.now)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-first_day"]
        constraints = [models.CheckConstraint(name="leave_runs_forward", condition=Q(last_day__gte=F("first_day")))]

    def __str__(self) -> str:
        return f"Leave {self.pk}"


class Decision(models.Model):
    """A mark that staff set for one person at one meeting. It hides the evidence, and never deletes it.

    With no status, staff cleared the mark. One that is replaced or taken back is kept, so that it can be restored.
    """

    meeting = models.ForeignKey(Meeting, models.CASCADE, related_name="decisions")
    person = models.ForeignKey(Person, models.CASCADE, related_name="decisions")
    status = models.CharField(max_length=10, choices=Status, blank=True)
    source = models.CharField(max_length=10, choices=Source)
    reason = models.CharField(max_length=200, blank=True)
    since = models.DateTimeField(null=True)
    until = models.DateTimeField(null=True)
    breaks = models.DurationField(null=True)
    at = models.DateTimeField(default=timezone.now)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    withdrawn = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                name="one_decision_stands", fields=["meeting", "person"], condition=Q(withdrawn=False)
            )
        ]

    def __str__(self) -> str:
        return f"Decision {self.pk}"


class Badge(models.Model):
    """A person's PIN and QR badge, for checking in at a kiosk without their face. Only hashes are stored."""

    person = models.OneToOneField(Person, models.CASCADE, related_name="badge")
    pin_digest = models.CharField(max_length=64, unique=True)
    token_digest = models.CharField(max_length=64, unique=True)
    issued = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Badge {self.pk}"


class MemberRequest(models.Model):
    """A member contests their mark at a meeting or, with none, asks for leave."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        GRANTED = "granted", _("Granted")
        DECLINED = "declined", _("Declined")

    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="member_requests")
    person = models.ForeignKey(Person, models.CASCADE, related_name="member_requests")
    meeting = models.ForeignKey(Meeting, models.CASCADE, null=True, related_name="member_requests")
    status = models.CharField(max_length=10, choices=Status)  # that they ask for
    first_day = models.DateField()
    last_day = models.DateField()
    reason = models.CharField(max_length=200)
    asked = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    answer = models.CharField(max_length=200, blank=True)
    answered = models.DateTimeField(null=True)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-pk"]
        constraints = [models.CheckConstraint(name="request_runs_forward", condition=Q(last_day__gte=F("first_day")))]

    def __str__(self) -> str:
        return f"Request {self.pk}"


class Coverage(models.Model):
    """A stretch of a meeting during which a kiosk or a staff camera was sending frames."""

    meeting = models.ForeignKey(Meeting, models.CASCADE, related_name="coverage")
    kiosk = models.BigIntegerField(null=True)  # its key's number
    since = models.DateTimeField()
    until = models.DateTimeField()
    ended = models.BooleanField(default=True)  # in good order, with all that it saw saved

    def __str__(self) -> str:
        return f"Coverage {self.pk}"


class Mark(models.Model):
    """The result of `judge`, stored for speed."""

    meeting = models.ForeignKey(Meeting, models.CASCADE, related_name="marks", db_index=False)
    person = models.ForeignKey(Person, models.CASCADE, related_name="marks")
    status = models.CharField(max_length=10, choices=Status)
    source = models.CharField(max_length=10, choices=Source)
    reason = models.CharField(max_length=200, blank=True)
    first_seen = models.DateTimeField(null=True)
    last_seen = models.DateTimeField(null=True)
    worked = models.DurationField(null=True)
    incomplete = models.BooleanField(default=False)  # a check-in or a check-out is missing
    left = models.BooleanField(default=False)
    sighting = models.ForeignKey(Sighting, models.SET_NULL, null=True, related_name="marks")

    class Meta:
        constraints = [models.UniqueConstraint(name="marked_once", fields=["meeting", "person"])]
        indexes = [models.Index(name="mark_tally", fields=["meeting", "status", "person"])]

    def __str__(self) -> str:
        return f"Mark {self.pk}"

    @property
    def attended(self) -> bool:
        return self.status in ATTENDED

    @property
    def is_overruled(self) -> bool:
        """They were seen, yet staff marked them excused or absent."""
        return self.first_seen is not None and not self.attended

    @property
    def hours(self) -> float | None:
        return None if self.worked is None else round(self.worked.total_seconds() / 3600, 2)


class MarkChange(models.Model):
    """What a mark became, when, through whom and why. An empty status means that the mark went."""

    meeting = models.ForeignKey(Meeting, models.CASCADE, related_name="changes", db_index=False)
    person = models.ForeignKey(Person, models.CASCADE, related_name="mark_changes")
    at = models.DateTimeField(default=timezone.now)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    status = models.CharField(max_length=10, choices=Status, blank=True)
    source = models.CharField(max_length=10, choices=Source, blank=True)
    reason = models.CharField(max_length=200, blank=True)
    first_seen = models.DateTimeField(null=True)
    last_seen = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(name="changes_of_a_mark", fields=["meeting", "person"])]

    def __str__(self) -> str:
        return f"Change {self.pk}"
