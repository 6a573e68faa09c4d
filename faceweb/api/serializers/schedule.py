from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from faceweb.api.serializers.base import DaysSerializer, example, explained, row_number
from faceweb.devices.models import Room
from faceweb.schedule.models import DaysOff, Meeting, Series, Slot

GROUPS = "The ids of the groups that are expected. With none, everyone is."
OPENS_EARLY = "How many minutes before the start people can check in."
LATE_AFTER = "How many minutes after the start people are late."
STARTS = "Such as `09:00`, in the gallery's time zone."
ENDS = "If it is earlier than the start, the meeting crosses midnight."
WEEKDAYS = "From 0 for Monday to 6 for Sunday. With none, it happens once."
LECTURE = {"title": "Lecture", "first_day": "2027-03-01", "last_day": "2027-03-08", "weekdays": [0]}
LECTURE_TIMES = {"starts": "09:00:00", "ends": "10:00:00"}
RULES = {"opens_early": 15, "late_after": 10, "room": "Hall", "groups": [3]}
HALF_TERM = {"first_day": "2027-02-15", "last_day": "2027-02-19", "reason": "Half term"}


@extend_schema_field({"type": "string", "pattern": r"^([01]\d|2[0-3]):[0-5]\d(:[0-5]\d)?$"})
class ClockField(serializers.TimeField):
    """A time on the gallery's wall clock. OpenAPI's own `time` has an offset, which would be ignored here."""

    input_formats = ["%H:%M", "%H:%M:%S"]


class InRoom(serializers.ModelSerializer[Any]):
    room = serializers.CharField(allow_null=True, help_text="The room's name.")


@example(
    answer={
        "id": 41,
        "title": "Lecture",
        "day": "2027-03-01",
        "opens": "2027-03-01T08:45:00Z",
        "starts": "2027-03-01T09:00:00Z",
        "late_after": "2027-03-01T09:10:00Z",
        "ends": "2027-03-01T10:00:00Z",
        "phase": "open",
        "room": "Hall",
        "groups": [3],
    }
)
class MeetingSerializer(InRoom):
    phase = serializers.CharField(help_text="upcoming, open, to confirm, closed, not taken or cancelled.")

    class Meta:
        model = Meeting
        fields = ["id", "title", "day", "opens", "starts", "late_after", "ends", "phase", "room", "groups"]
        extra_kwargs = explained(
            day="On which it starts, in the gallery's time zone.",
            opens="From when people can check in.",
            late_after="Null for a meeting outside the timetable, at which nobody is late.",
            groups=GROUPS,
        )


@example(request={"cancelled": True})
class CancelSerializer(serializers.Serializer[Any]):
    cancelled = serializers.BooleanField(help_text="False undoes it. A meeting on a day off stays cancelled.")


@example(answer={"id": 7} | LECTURE | LECTURE_TIMES | RULES)
class SlotSerializer(InRoom):
    weekdays = serializers.ListField(child=serializers.IntegerField(), help_text=WEEKDAYS)
    starts = ClockField(help_text=STARTS)
    ends = ClockField(help_text=ENDS)

    class Meta:
        model = Slot
        fields = ["id", *LECTURE, *LECTURE_TIMES, *RULES]
        extra_kwargs = explained(opens_early=OPENS_EARLY, late_after=LATE_AFTER, groups=GROUPS)


@example(request=LECTURE | LECTURE_TIMES)
class SaveSlotSerializer(DaysSerializer):
    title = serializers.CharField(max_length=100)
    weekdays = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=6), required=False, help_text=WEEKDAYS
    )
    starts = ClockField(help_text=STARTS)
    ends = ClockField(help_text=ENDS)
    opens_early = serializers.IntegerField(required=False, help_text=OPENS_EARLY)
    late_after = serializers.IntegerField(required=False, help_text=LATE_AFTER)
    room = serializers.SlugRelatedField(
        slug_field="name", queryset=Room.objects.all(), required=False, allow_null=True, help_text="The room's name."
    )
    groups = serializers.ListField(child=row_number(), required=False, help_text=GROUPS)
    held_too = serializers.BooleanField(required=False, help_text="Also change the meetings held before today.")


@example(answer={"id": 2, "title": "Seminar"} | RULES)
class SeriesSerializer(InRoom):
    class Meta:
        model = Series
        fields = ["id", "title", *RULES]
        extra_kwargs = explained(opens_early=OPENS_EARLY, late_after=LATE_AFTER, groups=GROUPS)


@example(answer={"id": 5} | HALF_TERM)
class DaysOffSerializer(serializers.ModelSerializer[DaysOff]):
    class Meta:
        model = DaysOff
        fields = ["id", "first_day", "last_day", "reason"]


@example(request=HALF_TERM)
class AddDaysOffSerializer(DaysSerializer):
    reason = serializers.CharField(max_length=100)
