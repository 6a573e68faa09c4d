from __future__ import annotations

import calendar
from datetime import datetime, timedelta

from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from faceweb.devices.models import Room
from faceweb.galleries.models import Gallery, Group, GroupMembership
from faceweb.people.models import PersonQuerySet

EARLIEST_CAMERA = timedelta(hours=12)  # how long before a meeting opens staff may start its camera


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
    room = models.ForeignKey(Room, models.RESTRICT, null=True, blank=True, related_name="slots")
    groups: models.ManyToManyField[Group, SlotGroup] = models.ManyToManyField(Group, through="SlotGroup", blank=True)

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
    def not_cancelled(self) -> MeetingQuerySet:
        return self.filter(cancelled_by_hand=False, on_day_off=False, off_timetable=False)

    def held(self) -> MeetingQuerySet:
        """Those that count in reports."""
        return self.not_cancelled().filter(held=True)

    def not_over(self, moment: datetime) -> MeetingQuerySet:
        return self.filter(Q(closes=None, ends__gt=moment) | Q(closes__gt=moment))

    def over(self, moment: datetime) -> MeetingQuerySet:
        return self.filter(Q(closes=None, ends__lte=moment) | Q(closes__lte=moment))

    def open_at(self, moment: datetime) -> MeetingQuerySet:
        return self.not_cancelled().not_over(moment).filter(opens__lte=moment)


class Meeting(models.Model):
    class State(models.TextChoices):
        OPEN = "open"  # or still to come
        TO_CONFIRM = "to confirm"  # over, but someone may have been missed, so nobody has been made absent
        CLOSED = "closed"

    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="meetings")
    slot = models.ForeignKey(Slot, models.SET_NULL, null=True, related_name="meetings")
    title = models.CharField(max_length=100)
    room = models.ForeignKey(Room, models.RESTRICT, null=True, blank=True, related_name="meetings")
    groups: models.ManyToManyField[Group, MeetingGroup] = models.ManyToManyField(
        Group, through="MeetingGroup", blank=True
    )
    day = models.DateField()  # on which it starts, in the gallery's time zone
    opens = models.DateTimeField()
    starts = models.DateTimeField()
    late_after = models.DateTimeField(null=True)  # a meeting outside the timetable has no lateness
    ends = models.DateTimeField()
    check_out = models.BooleanField(default=False)  # the gallery's setting at the time
    edited = models.BooleanField(default=False)  # on its own, so it no longer follows its line of the timetable

    # Each cause of cancellation is undone only by its own reversal.
    cancelled_by_hand = models.BooleanField(default=False)
    on_day_off = models.BooleanField(default=False)
    off_timetable = models.BooleanField(default=False)

    closes = models.DateTimeField(null=True)  # in place of `ends`, if staff finished it early or reopened it
    confirmed = models.BooleanField(default=False)  # staff say that it was held, and that the rest were absent

    # Results of judging, written nowhere else.
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    held = models.BooleanField(default=False)

    objects = MeetingQuerySet.as_manager()

    class Meta:
        ordering = ["starts"]
        indexes = [
            models.Index(name="meeting_by_end", fields=["gallery", "ends"]),
            models.Index(name="meeting_by_room", fields=["room", "ends"]),
            models.Index(name="meetings_to_close", fields=["ends"], condition=Q(state="open")),
            models.Index(name="judged_meetings", fields=["ends"], condition=~Q(state="open")),
            models.Index(name="meeting_by_closing", fields=["closes"]),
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
    def cancelled(self) -> bool:
        return self.cancelled_by_hand or self.on_day_off or self.off_timetable

    @property
    def is_unplanned(self) -> bool:
        return self.late_after is None

    @property
    def closing_time(self) -> datetime:
        return self.closes or self.ends

    @property
    def phase(self) -> str:
        now = timezone.now()
        if self.cancelled:
            return "cancelled"
        if now < self.closing_time:
            return "upcoming" if now < self.opens else "open"
        if self.state == self.State.TO_CONFIRM:
            return "to confirm"
        return "closed" if self.held else "not taken"

    @property
    def has_started(self) -> bool:
        return timezone.now() >= self.starts

    @property
    def takes_staff_camera(self) -> bool:
        return not self.cancelled and self.opens - EARLIEST_CAMERA <= timezone.now() < self.closing_time

    def expected(self) -> PersonQuerySet:
        """The gallery's members on its day or, if it names groups, those of them who were in one."""
        groups = MeetingGroup.objects.filter(meeting=self).values("group")
        in_a_group = GroupMembership.objects.filter(group__in=groups).on(self.day).values("person")
        return self.gallery.members_on(self.day).filter(~models.Exists(groups) | Q(pk__in=in_a_group))


# With no group a meeting expects everyone, so deleting a group must not quietly take it out of these.


class SlotGroup(models.Model):
    slot = models.ForeignKey(Slot, models.CASCADE)
    group = models.ForeignKey(Group, models.RESTRICT)

    class Meta:
        constraints = [models.UniqueConstraint(name="slot_names_group_once", fields=["slot", "group"])]

    def __str__(self) -> str:
        return f"Group {self.group_id} of slot {self.slot_id}"


class MeetingGroup(models.Model):
    meeting = models.ForeignKey(Meeting, models.CASCADE)
    group = models.ForeignKey(Group, models.RESTRICT)

    class Meta:
        constraints = [models.UniqueConstraint(name="meeting_names_group_once", fields=["meeting", "group"])]

    def __str__(self) -> str:
        return f"Group {self.group_id} of meeting {self.meeting_id}"
