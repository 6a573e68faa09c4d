from datetime import timedelta
from typing import Any

from rest_framework import serializers

from faceweb.api.serializers.base import PERSON_ID, DaysSerializer, PersonAndDaysFilter, example, explained, row_number
from faceweb.attendance.decisions import Times
from faceweb.attendance.models import Leave, Mark, Status

ADA = {"person": "Ada Lovelace", "person_id": "1815"}
CONFERENCE = {"first_day": "2027-03-08", "last_day": "2027-03-12", "reason": "Conference"}


class AboutPerson(serializers.Serializer[Any]):
    person = serializers.CharField(source="person.name", help_text="Their name.")
    person_id = serializers.CharField(source="person.code", help_text=PERSON_ID)


@example(
    answer=ADA
    | {
        "status": "present",
        "source": "kiosk",
        "reason": "",
        "first_seen": "2027-03-01T08:57:00Z",
        "last_seen": "2027-03-01T09:57:00Z",
        "hours": 1.0,
        "incomplete": False,
    }
)
class MarkSerializer(AboutPerson, serializers.ModelSerializer[Mark]):
    hours = serializers.FloatField(allow_null=True, help_text="Time inside, without breaks.")
    incomplete = serializers.BooleanField(help_text="A check-in or check-out is missing, and that part is not counted.")

    class Meta:
        model = Mark
        fields = ["person", "person_id", "status", "source", "reason", "first_seen", "last_seen", "hours", "incomplete"]
        extra_kwargs = explained(source="What the mark rests on.")


@example(request={"person_id": "1815", "status": "late", "reason": "The bus was delayed"})
class SetMarkSerializer(serializers.Serializer[Any]):
    person_id = serializers.CharField(max_length=64)
    status = serializers.ChoiceField(Status.choices, required=False, help_text="With times, it may be left out.")
    reason = serializers.CharField(max_length=200, allow_blank=True, default="", help_text="Needed with times.")
    arrived = serializers.DateTimeField(required=False, help_text="Without an offset, it is in the gallery's zone.")
    left = serializers.DateTimeField(required=False)
    break_minutes = serializers.IntegerField(required=False, min_value=0, max_value=1440)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        breaks = timedelta(minutes=given["break_minutes"]) if "break_minutes" in given else None
        times = Times(given.get("arrived"), given.get("left"), breaks)
        if times == Times() and "status" not in given:
            raise serializers.ValidationError({"status": ["This field is required."]})
        return given | {"times": None if times == Times() else times}


@example(answer={"id": 4} | ADA | CONFERENCE)
class LeaveSerializer(AboutPerson, serializers.ModelSerializer[Leave]):
    class Meta:
        model = Leave
        fields = ["id", "person", "person_id", "first_day", "last_day", "reason"]


@example(request={"person_id": "1815"} | CONFERENCE)
class GrantLeaveSerializer(DaysSerializer):
    person_id = serializers.CharField(max_length=64, help_text=PERSON_ID)
    reason = serializers.CharField(max_length=200)


@example(
    answer=ADA
    | {"day": "2027-03-01", "arrived": "2027-03-01T08:57:00Z", "left": "2027-03-01T17:27:00Z", "hours": 8.0, "note": ""}
)
class HoursSerializer(AboutPerson):
    day = serializers.DateField(help_text="On which the shift began.")
    arrived = serializers.DateTimeField(allow_null=True)
    left = serializers.DateTimeField(allow_null=True, help_text="Or when they were last seen.")
    hours = serializers.FloatField(help_text="Time inside, without breaks.")
    note = serializers.CharField(help_text="Empty, or one of: still in, no check-out, a time is missing, no times.")


class HoursFilter(PersonAndDaysFilter):
    group = row_number(required=False, help_text="Only the members of the group with this id.")
