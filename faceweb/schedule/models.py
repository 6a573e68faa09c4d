from __future__ import annotations

from datetime import datetime, timedelta
from typing import Any

from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import Exists, F, OuterRef, Q
from django.db.models.functions import Coalesce
from django.db.models.lookups import GreaterThan, LessThanOrEqual
from django.urls import reverse
from django.utils import timezone
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from faceweb.accounts.models import User
from faceweb.devices.models import Room
from faceweb.galleries.models import Gallery, Group, GroupMembership, Membership
from faceweb.people.models import PersonQuerySet

EARLIEST_CAMERA = timedelta(hours=12)  # how long before a meeting opens staff may start its camera
MAX_LENGTH = timedelta(hours=25)  # a whole day, when the clocks go back


class Slot(models.Model):
    """A line of the timetable, in the gallery's wall-clock time. With no weekdays it happens once."""

    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="slots")
    title = models.CharField(max_length=100)
    first_day = models.DateField()
    last_day = models.DateField()
    weekdays = models.JSONField(default=list, blank=True)  # Monday is 0
    starts = models.TimeField()
    ends = models.TimeField(help_text=_("If it is earlier than the start, the meeting crosses midnight."))
    opens_early = models.PositiveSmallIntegerField(
        _("opens early, in minutes"), default=15, validators=[MaxValueValidator(720)]
    )
    late_after = models.PositiveSmallIntegerField(
        _("late after, in minutes"), default=10, validators=[MaxValueValidator(1440)]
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
        return ", ".join(str(WEEKDAYS_ABBR[day]) for day in self.weekdays)


class Series(models.Model):
    """The imported meetings of one title. Their days and times come from a file, and the rest is set here."""

    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="series")
    key = models.CharField(max_length=64)  # stands for the title and the groups in the file
    title = models.CharField(max_length=100)
    wall_clock_zone = models.CharField(max_length=64, blank=True)  # in which its times were read, if they had none
    opens_early = models.PositiveSmallIntegerField(
        _("opens early, in minutes"), default=15, validators=[MaxValueValidator(720)]
    )
    late_after = models.PositiveSmallIntegerField(
        _("late after, in minutes"), default=10, validators=[MaxValueValidator(1440)]
    )
    room = models.ForeignKey(Room, models.SET_NULL, null=True, blank=True, related_name="+")  # if the file has none
    groups = models.ManyToManyField(Group, blank=True, related_name="+")

    class Meta:
        verbose_name_plural = "series"
        constraints = [models.UniqueConstraint(name="series_imported_once", fields=["gallery", "key"])]

    def __str__(self) -> str:
        return self.title


class TimetableDraft(models.Model):
    """What was read from an uploaded timetable, waiting to be previewed and confirmed."""

    LIFETIME = timedelta(hours=6)

    gallery = models.ForeignKey(Gallery, models.CASCADE, null=True, related_name="+")  # none if it is for many
    by = models.ForeignKey(User, models.CASCADE, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    contents = models.JSONField()
    answers = models.JSONField(default=dict)  # the gallery that was chosen for each course

    def __str__(self) -> str:
        return f"Timetable draft {self.pk}"


class Holiday(models.Model):
    """Days off for every gallery that observes the site's holidays."""

    first_day = models.DateField()
    last_day = models.DateField()
    reason = models.CharField(max_length=100)

    class Meta:
        ordering = ["first_day"]
        constraints = [models.CheckConstraint(name="holiday_runs_forward", condition=Q(last_day__gte=F("first_day")))]

    def __str__(self) -> str:
        return self.reason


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


# Each is a field of a meeting, and is undone only by its own reversal.
CAUSES_OF_CANCELLATION = ("cancelled_by_hand", "on_day_off", "on_holiday", "off_timetable", "in_archive")
CLOSING_TIME = Coalesce("closes", "ends")
PHASE_NAMES = {
    "upcoming": pgettext_lazy("meeting", "Upcoming"),
    "open": pgettext_lazy("meeting", "Open"),
    "to confirm": pgettext_lazy("meeting", "To confirm"),
    "closed": pgettext_lazy("meeting", "Closed"),
    "not taken": pgettext_lazy("meeting", "Not taken"),
    "cancelled": pgettext_lazy("meeting", "Cancelled"),
}


class MeetingQuerySet(models.QuerySet["Meeting"]):
    def not_cancelled(self) -> MeetingQuerySet:
        return self.filter(**dict.fromkeys(CAUSES_OF_CANCELLATION, False))

    def timetabled(self) -> MeetingQuerySet:
        return self.exclude(slot=None, series=None)

    def held(self) -> MeetingQuerySet:
        """Those that count in reports."""
        return self.not_cancelled().filter(held=True)

    def not_over(self, moment: datetime) -> MeetingQuerySet:
        return self.filter(GreaterThan(CLOSING_TIME, moment))

    def over(self, moment: datetime) -> MeetingQuerySet:
        return self.filter(LessThanOrEqual(CLOSING_TIME, moment))

    def open_at(self, moment: datetime) -> MeetingQuerySet:
        return self.not_cancelled().not_over(moment).filter(opens__lte=moment)

    def expecting(self, person: int) -> MeetingQuerySet:
        """`Meeting.expected`, from the person's side."""
        day: Any = OuterRef("day")
        is_member = Exists(Membership.objects.filter(person=person, gallery=OuterRef("gallery")).on(day))
        names_groups = Exists(MeetingGroup.objects.filter(meeting=OuterRef("pk")))
        in_one = GroupMembership.objects.filter(person=person, group__meetinggroup__meeting=OuterRef("pk")).on(day)
        return self.filter(is_member, ~names_groups | Exists(in_one))


class Meeting(models.Model):
    class State(models.TextChoices):
        OPEN = "open"  # or still to come
        TO_CONFIRM = "to confirm"  # over, but someone may have been missed, so nobody has been made absent
        CLOSED = "closed"

    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="meetings")
    slot = models.ForeignKey(Slot, models.SET_NULL, null=True, related_name="meetings")
    series = models.ForeignKey(Series, models.SET_NULL, null=True, related_name="meetings")
    # Where an imported meeting came from: an event or a row, and which of its repeats. They outlast the series.
    event = models.CharField(max_length=64, blank=True, default="")
    repeat = models.CharField(max_length=32, blank=True, default="")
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

    cancelled_by_hand = models.BooleanField(default=False)
    on_day_off = models.BooleanField(default=False)
    on_holiday = models.BooleanField(default=False)
    off_timetable = models.BooleanField(default=False)
    in_archive = models.BooleanField(default=False)  # it was still to come when its gallery was archived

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
            # Cameras ask every second what is open. These answer that without reading any other meeting.
            models.Index("gallery", CLOSING_TIME, "opens", name="open_in_gallery"),
            models.Index("room", CLOSING_TIME, "opens", name="open_in_room"),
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
        return any(getattr(self, cause) for cause in CAUSES_OF_CANCELLATION)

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
    def phase_name(self) -> str:
        return str(PHASE_NAMES[self.phase])

    @property
    def is_history(self) -> bool:
        """It was held before today, so a change to the timetable leaves it alone."""
        return self.held and self.day < self.gallery.today() and self.closing_time <= timezone.now()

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
        return self.gallery.members_on(self.day).filter(~Exists(groups) | Q(pk__in=in_a_group))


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
