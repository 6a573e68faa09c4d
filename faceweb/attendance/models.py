from __future__ import annotations

import calendar
from datetime import datetime

from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from faceweb.accounts.models import User
from faceweb.galleries.models import Gallery
from faceweb.history.models import Sighting
from faceweb.people.models import Person


class Slot(models.Model):
    """A line of the timetable, in the gallery's wall-clock time. With no weekdays it happens once."""

    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="slots")
    title = models.CharField(max_length=100)
    first_day = models.DateField()
    last_day = models.DateField()
    weekdays = models.JSONField(default=list, blank=True)  # Monday is 0
    starts = models.TimeField()
    ends = models.TimeField(help_text="If it is earlier than the start, the meeting crosses midnight.")
    opens_early = models.PositiveSmallIntegerField(
        "opens early, in minutes", default=15, validators=[MaxValueValidator(720)]
    )
    late_after = models.PositiveSmallIntegerField(
        "late after, in minutes", default=10, validators=[MaxValueValidator(1440)]
    )

    class Meta:
        ordering = ["first_day", "starts"]
        constraints = [models.CheckConstraint(name="slot_runs_forward", condition=Q(last_day__gte=F("first_day")))]

    def __str__(self) -> str:
        return self.title

    @property
    def weekday_names(self) -> str:
        return ", ".join(calendar.day_abbr[day] for day in self.weekdays)


class DaysOff(models.Model):
    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="days_off")
    first_day = models.DateField()
    last_day = models.DateField()
    reason = models.CharField(max_length=100)

    class Meta:
        ordering = ["first_day"]
        constraints = [models.CheckConstraint(name="days_off_run_forward", condition=Q(last_day__gte=F("first_day")))]

    def __str__(self) -> str:
        return self.reason


class MeetingQuerySet(models.QuerySet["Meeting"]):
    def running_at(self, moment: datetime, *, arriving: bool = False) -> MeetingQuerySet:
        """Where two overlap, a room's audience is there for the earlier, and people `arriving` for the later."""
        running = self.filter(cancelled=False, opens__lte=moment, ends__gt=moment)
        return running.order_by("-opens" if arriving else "opens")

    def open_now(self, *, arriving: bool = False) -> Meeting | None:
        return self.running_at(timezone.now(), arriving=arriving).filter(state=Meeting.State.OPEN).first()


class Meeting(models.Model):
    class State(models.TextChoices):
        OPEN = "open"  # or still to come
        TO_CONFIRM = "to confirm"  # over, but a kiosk was offline, so nobody has been made absent
        CLOSED = "closed"

    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="meetings")
    slot = models.ForeignKey(Slot, models.SET_NULL, null=True, related_name="meetings")
    title = models.CharField(max_length=100)
    day = models.DateField()  # on which it starts, in the gallery's time zone
    opens = models.DateTimeField()
    starts = models.DateTimeField()
    late_after = models.DateTimeField(null=True)  # a meeting outside the timetable has no lateness
    ends = models.DateTimeField()
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    taken = models.BooleanField(default=False)
    cancelled = models.BooleanField(default=False)

    objects = MeetingQuerySet.as_manager()

    class Meta:
        ordering = ["starts"]
        indexes = [
            models.Index(name="meeting_by_end", fields=["gallery", "ends"]),
            models.Index(name="meetings_to_close", fields=["ends"], condition=Q(state="open")),
        ]
        constraints = [
            models.UniqueConstraint(name="slot_meets_once_a_day", fields=["slot", "day"]),
            models.CheckConstraint(
                name="meeting_runs_forward", condition=Q(starts__gte=F("opens"), ends__gte=F("opens"))
            ),
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("register", args=[self.pk])

    @property
    def phase(self) -> str:
        now = timezone.now()
        if self.cancelled:
            return "cancelled"
        if self.state == self.State.OPEN and now < self.ends:
            return "upcoming" if now < self.opens else "open"
        if self.state == self.State.TO_CONFIRM:
            return "to confirm"
        return "closed" if self.taken else "not taken"

    def status_at(self, moment: datetime) -> Status:
        return Status.LATE if self.late_after and moment > self.late_after else Status.PRESENT

    def expected(self) -> models.QuerySet[Person]:
        return self.gallery.members_on(self.day)


class Coverage(models.Model):
    """A stretch of a meeting during which a kiosk or a watched camera was sending frames."""

    meeting = models.ForeignKey(Meeting, models.CASCADE, related_name="coverage")
    kiosk = models.BigIntegerField(null=True)  # its key's number
    since = models.DateTimeField()
    until = models.DateTimeField()

    def __str__(self) -> str:
        return f"Coverage {self.pk}"


class Status(models.TextChoices):
    PRESENT = "present"
    LATE = "late"
    EXCUSED = "excused"
    ABSENT = "absent"


class Source(models.TextChoices):
    CAMERA = "camera"
    KIOSK = "kiosk"
    REMOTE = "remote", "Remote check-in"
    CLOSE = "close", "Not seen by the close"
    HAND = "hand", "By hand"
    PHOTO = "photo", "Photo of the room"
    API = "api", "API"


BY_CAMERA = (Source.CAMERA, Source.KIOSK, Source.REMOTE)


class Mark(models.Model):
    meeting = models.ForeignKey(Meeting, models.CASCADE, related_name="marks", db_index=False)
    person = models.ForeignKey(Person, models.CASCADE, related_name="marks")
    status = models.CharField(max_length=10, choices=Status)
    source = models.CharField(max_length=10, choices=Source)
    reason = models.CharField(max_length=200, blank=True)
    first_seen = models.DateTimeField(null=True)
    last_seen = models.DateTimeField(null=True)
    sighting = models.ForeignKey(Sighting, models.SET_NULL, null=True, related_name="marks")

    class Meta:
        constraints = [models.UniqueConstraint(name="marked_once", fields=["meeting", "person"])]
        indexes = [models.Index(name="mark_tally", fields=["meeting", "status", "person"])]

    def __str__(self) -> str:
        return f"Mark {self.pk}"


class MarkChange(models.Model):
    """Who changed a mark, when and why. An empty status means that the mark was removed."""

    meeting = models.ForeignKey(Meeting, models.CASCADE, related_name="changes")
    person = models.ForeignKey(Person, models.CASCADE, related_name="mark_changes")
    at = models.DateTimeField(default=timezone.now)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    status = models.CharField(max_length=10, choices=Status, blank=True)
    source = models.CharField(max_length=10, choices=Source)
    reason = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Change {self.pk}"
