from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import generics
from rest_framework.generics import get_object_or_404
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from faceweb.api.serializers.people import (
    ConsentSerializer,
    EnrolSerializer,
    PersonSerializer,
    PhotoSerializer,
)
from faceweb.api.views.base import View, described
from faceweb.core.errors import RefusedError
from faceweb.enrolment import photos
from faceweb.enrolment.suppression import SuppressionList
from faceweb.galleries import memberships, policy
from faceweb.people.models import Alias, Consent, ConsentState, Person, Photo
from recognition.images import UnusableImageError

TAKEN_ID = "Somebody on this site already has that id."


class PeopleView(View):
    serializer_class = PersonSerializer

    def get_queryset(self) -> QuerySet[Person]:
        return policy.people_managed_by(self.gallery)


@described(get="List the members", post="Add a new person, or take back one who left")
class People(PeopleView, generics.ListCreateAPIView[Any]):
    def perform_create(self, serializer: BaseSerializer[Person]) -> None:
        given = serializer.validated_data
        former = self.gallery.past_and_present().exclude(pk__in=self.gallery.roster())
        if person := former.filter(code=given.get("code"), name=given["name"]).first():
            memberships.join(self.gallery, [person.pk], self.gallery)
            serializer.instance = person
            return
        if Person.objects.once_called(Alias.Kind.ID, given.get("code", "")).exists():
            raise RefusedError(TAKEN_ID)
        try:
            serializer.instance = memberships.add_new(self.gallery, Person(**given), self.gallery)
        except IntegrityError:
            raise RefusedError(TAKEN_ID) from None


@described(get="Read a member", patch="Change a member", delete="Take a member out of the gallery; their marks stay")
class OnePerson(PeopleView, generics.RetrieveUpdateDestroyAPIView[Any]):
    def get_object(self) -> Person:
        return self.person()

    def perform_update(self, serializer: BaseSerializer[Person]) -> None:
        person = self.person()
        if any(getattr(person, field) != value for field, value in serializer.validated_data.items()):
            policy.check_may_change_details(self.gallery, person)
        try:
            with transaction.atomic():
                serializer.save().save_details()
        except IntegrityError:
            raise RefusedError(TAKEN_ID) from None

    def perform_destroy(self, instance: Person) -> None:
        memberships.leave(self.gallery, [instance.pk], self.gallery)


class PersonConsent(View):
    @extend_schema(
        summary="Record consent, or its refusal, which deletes the face data",
        request=ConsentSerializer,
        responses=PersonSerializer,
    )
    def post(self, request: Request, **_: Any) -> Response:
        person, given = self.person(), self.valid(ConsentSerializer)
        if given["state"] == ConsentState.GIVEN:
            SuppressionList().check_person(person)
        person.record_consent(ConsentState(given["state"]), given["wording"], None, Consent.How.API)
        return Response(PersonSerializer(person).data)


@described(get="List a member's photos")
class Photos(View, generics.ListAPIView[Any]):
    serializer_class, parser_classes = PhotoSerializer, [MultiPartParser]

    def get_queryset(self) -> QuerySet[Photo]:
        return self.person().photos.light()

    @extend_schema(
        summary="Enrol a photo; 200 if it was there already",
        request=EnrolSerializer,
        responses={200: PhotoSerializer, 201: PhotoSerializer},
    )
    def post(self, request: Request, **_: Any) -> Response:
        person, given = self.person(), self.valid(EnrolSerializer)
        outcome = photos.enrol(person, [given["photo"]], unless_like=[self.gallery], confirmed=given["confirmed"])
        if outcome.problems:
            raise UnusableImageError(outcome.problems[0][1])
        if outcome.lookalikes:
            codes = ", ".join(sorted(member.code for member in outcome.lookalikes))
            raise RefusedError(
                f"The face looks like the member with id {codes}. Send confirmed=true if it is not them."
            )
        if outcome.other_faces:
            raise RefusedError("The face is unlike this member's other photos. Send confirmed=true if it is them.")
        photo = person.photos.get(source=photos.source_of(given["photo"]))
        return Response(PhotoSerializer(photo).data, 201 if outcome.added else 200)


class OnePhoto(View):
    def photo(self) -> Photo:
        return get_object_or_404(
            Photo.objects.filter(person__in=policy.people_managed_by(self.gallery)), pk=self.kwargs["pk"]
        )

    @extend_schema(
        summary="Download a photo",
        responses={(200, "image/jpeg"): OpenApiResponse(OpenApiTypes.BINARY, "The photo, as a JPEG file.")},
    )
    def get(self, request: Request, **_: Any) -> HttpResponse:
        return HttpResponse(bytes(self.photo().jpeg), "image/jpeg")

    @extend_schema(summary="Delete a photo", responses={204: None})
    def delete(self, request: Request, **_: Any) -> Response:
        Photo.objects.filter(pk=self.photo().pk).discard()
        return Response(status=204)
