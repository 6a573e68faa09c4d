from typing import Any

from rest_framework import serializers

from faceweb.api.serializers.base import example, explained
from faceweb.people.models import ConsentState, Person, Photo

ADA = {"id": "1815", "name": "Ada Lovelace", "email": "ada@example.org"}


@example(answer=ADA | {"consent": "given"}, request=ADA)
class PersonSerializer(serializers.ModelSerializer[Person]):
    id = serializers.CharField(source="code", max_length=64, required=False, help_text="Made for you if you give none.")

    class Meta:
        model = Person
        fields = ["id", "name", "email", "consent"]
        extra_kwargs = explained(consent="Whether they have agreed to be recognised by their face.")


@example(request={"state": "given", "wording": "Signed the consent form on 1 March."})
class ConsentSerializer(serializers.Serializer[Any]):
    state = serializers.ChoiceField([state.value for state in ConsentState if state != ConsentState.NOT_ASKED])
    wording = serializers.CharField(max_length=2000, help_text="What the person agreed to or refused.")


@example(answer={"id": 12, "approved": True, "learnt": False, "added": "2027-03-01T08:30:00Z"})
class PhotoSerializer(serializers.ModelSerializer[Photo]):
    class Meta:
        model = Photo
        fields = ["id", "approved", "learnt", "added"]
        extra_kwargs = explained(
            approved="Only approved photos are used.", learnt="Whether a camera took it, when staff named the face."
        )


class UploadSerializer(serializers.Serializer[Any]):
    photo = serializers.FileField()


class EnrolSerializer(UploadSerializer):
    confirmed = serializers.BooleanField(default=False, help_text="Enrol it even if it looks like another member.")
