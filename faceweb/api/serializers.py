from datetime import timedelta
from typing import Any

from rest_framework import serializers

from faceweb.attendance.decisions import Times
from faceweb.attendance.models import Mark, Status
from faceweb.galleries.models import Gallery
from faceweb.history.models import Sighting
from faceweb.people.models import ConsentState, Person, Photo
from faceweb.recognisers.models import Job
from faceweb.schedule.models import Meeting


class GallerySerializer(serializers.ModelSerializer[Gallery]):
    time_zone = serializers.CharField()

    class Meta:
        model = Gallery
        fields = ["slug", "name", "time_zone", "method", "strictness"]


class PersonSerializer(serializers.ModelSerializer[Person]):
    id = serializers.CharField(source="code", max_length=64, required=False, help_text="Made for you if you give none.")

    class Meta:
        model = Person
        fields = ["id", "name", "email", "consent"]


class ConsentSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField([state.value for state in ConsentState if state != ConsentState.NOT_ASKED])
    wording = serializers.CharField(max_length=2000, help_text="What the person agreed to or refused.")


class PhotoSerializer(serializers.ModelSerializer[Photo]):
    class Meta:
        model = Photo
        fields = ["id", "approved", "learnt", "added"]


class UploadSerializer(serializers.Serializer[Any]):
    photo = serializers.FileField()


class EnrolSerializer(UploadSerializer):
    confirmed = serializers.BooleanField(default=False, help_text="Enrol it even if it looks like another member.")


class FaceSerializer(serializers.Serializer[Any]):
    box = serializers.ListField(
        child=serializers.IntegerField(), help_text="x, y, width and height in the upright picture."
    )
    person = serializers.CharField(allow_null=True)
    person_id = serializers.CharField(allow_null=True)


class FacesSerializer(serializers.Serializer[Any]):
    faces = FaceSerializer(many=True)


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "state", "done", "total", "error", "created"]


class SightingSerializer(serializers.ModelSerializer[Sighting]):
    person_id = serializers.CharField(source="person.code", allow_null=True)
    person = serializers.CharField(source="person.name", allow_null=True)
    camera = serializers.CharField(source="camera.name")

    class Meta:
        model = Sighting
        fields = ["id", "at", "person", "person_id", "camera", "corrected"]


class MeetingSerializer(serializers.ModelSerializer[Meeting]):
    phase = serializers.CharField(help_text="upcoming, open, to confirm, closed, not taken or cancelled.")

    class Meta:
        model = Meeting
        fields = ["id", "title", "day", "opens", "starts", "late_after", "ends", "phase"]


class MarkSerializer(serializers.ModelSerializer[Mark]):
    person_id = serializers.CharField(source="person.code")
    person = serializers.CharField(source="person.name")
    hours = serializers.FloatField(allow_null=True, help_text="Time inside, without breaks.")
    incomplete = serializers.BooleanField(help_text="A check-in or check-out is missing, and that part is not counted.")

    class Meta:
        model = Mark
        fields = ["person", "person_id", "status", "source", "reason", "first_seen", "last_seen", "hours", "incomplete"]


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


class DaySerializer(serializers.Serializer[Any]):
    day = serializers.DateField(required=False, help_text="Only the meetings that start on this day.")
