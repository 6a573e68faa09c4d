from typing import Any

from rest_framework import serializers

from faceweb.api.serializers.base import PERSON_ID, example, explained
from faceweb.history.models import Sighting
from faceweb.recognisers.models import Job


class FaceSerializer(serializers.Serializer[Any]):
    box = serializers.ListField(
        child=serializers.IntegerField(), help_text="x, y, width and height in the upright picture."
    )
    person = serializers.CharField(allow_null=True, help_text="Their name, or null for an unknown face.")
    person_id = serializers.CharField(allow_null=True, help_text=PERSON_ID)


@example(answer={"faces": [{"box": [210, 96, 150, 190], "person": "Ada Lovelace", "person_id": "1815"}]})
class FacesSerializer(serializers.Serializer[Any]):
    faces = FaceSerializer(many=True)


@example(answer={"id": 9, "state": "running", "done": 40, "total": 120, "error": "", "created": "2027-03-01T08:30:00Z"})
class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "state", "done", "total", "error", "created"]
        extra_kwargs = explained(done="How many of the photos have been read.", error="Why it failed, if it did.")


@example(
    answer={
        "id": 803,
        "at": "2027-03-01T08:57:12Z",
        "person": "Ada Lovelace",
        "person_id": "1815",
        "camera": "Front door",
        "corrected": False,
    }
)
class SightingSerializer(serializers.ModelSerializer[Sighting]):
    person_id = serializers.CharField(source="person.code", allow_null=True, help_text=PERSON_ID)
    person = serializers.CharField(source="person.name", allow_null=True, help_text="Null for an unknown face.")
    camera = serializers.CharField(source="camera.name")

    class Meta:
        model = Sighting
        fields = ["id", "at", "person", "person_id", "camera", "corrected"]
        extra_kwargs = explained(corrected="Whether staff changed who it was.")
