"""Each view checks its input and calls the function that the pages call."""

from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics
from rest_framework.generics import get_object_or_404
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from faceweb.api import serializers
from faceweb.api.paging import PagingByTime
from faceweb.attendance import decisions
from faceweb.attendance.models import Mark, Source
from faceweb.core.errors import RefusedError
from faceweb.devices.models import Key
from faceweb.enrolment import photos
from faceweb.enrolment.suppression import SuppressionList
from faceweb.galleries import memberships, policy
from faceweb.galleries.models import Gallery
from faceweb.history.models import Sighting
from faceweb.people.models import Alias, Consent, ConsentState, Person, Photo
from faceweb.recognisers import jobs
from faceweb.recognisers.models import Job
from faceweb.recognisers.recogniser import recogniser_for
from faceweb.schedule import meetings
from faceweb.schedule.models import Meeting
from recognition.images import UnusableImageError

TAKEN_ID = "Somebody on this site already has that id."


class View(generics.GenericAPIView[Any]):
    scope: Key.Scope | None = None  # by default, reading to get and writing for the rest

    @property
    def gallery(self) -> Gallery:
        assert isinstance(self.request.auth, Key)
        assert self.request.auth.gallery
        return self.request.auth.gallery

    def person(self) -> Person:
        people, code = policy.people_managed_by(self.gallery), self.kwargs["id"]
        retired = people.once_called(Alias.Kind.ID, code).values_list("code", flat=True)
        return people.filter(code=code).first() or get_object_or_404(people, code=retired.first())

    def meeting(self) -> Meeting:
        return get_object_or_404(self.gallery.meetings.all(), pk=self.kwargs["pk"])

    def valid(self, kind: type[BaseSerializer[Any]]) -> Any:
        serializer = kind(data=self.request.data)
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data


def described(**summaries: str) -> Any:
    return extend_schema_view(**{verb: extend_schema(summary=summary) for verb, summary in summaries.items()})


@described(get="The gallery that this key opens")
class Galleries(View, generics.ListAPIView[Any]):
    serializer_class, scope = serializers.GallerySerializer, Key.Scope.IDENTIFY

    def get_queryset(self) -> QuerySet[Gallery]:
        return Gallery.objects.filter(pk=self.gallery.pk)


class Identify(View):
    parser_classes, scope = [MultiPartParser], Key.Scope.IDENTIFY

    @extend_schema(
        summary="Name the faces in a photo; nothing is recorded",
        request=serializers.UploadSerializer,
        responses=serializers.FacesSerializer,
    )
    def post(self, request: Request, slug: str) -> Response:
        recogniser = recogniser_for(self.gallery)
        verdicts = recogniser.identify_photo(self.valid(serializers.UploadSerializer)["photo"])
        return Response({"faces": [recogniser.face_json(verdict.face, verdict.person) for verdict in verdicts]})


class PeopleView(View):
    serializer_class = serializers.PersonSerializer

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
    http_method_names = ["get", "patch", "delete", "head", "options"]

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
        request=serializers.ConsentSerializer,
        responses=serializers.PersonSerializer,
    )
    def post(self, request: Request, **_: Any) -> Response:
        person, given = self.person(), self.valid(serializers.ConsentSerializer)
        if given["state"] == ConsentState.GIVEN:
            SuppressionList().check_person(person)
        person.record_consent(ConsentState(given["state"]), given["wording"], None, Consent.How.API)
        return Response(serializers.PersonSerializer(person).data)


@described(get="List a member's photos")
class Photos(View, generics.ListAPIView[Any]):
    serializer_class, parser_classes = serializers.PhotoSerializer, [MultiPartParser]

    def get_queryset(self) -> QuerySet[Photo]:
        return self.person().photos.light()

    @extend_schema(
        summary="Enrol a photo; 200 if it was there already",
        request=serializers.EnrolSerializer,
        responses={200: serializers.PhotoSerializer, 201: serializers.PhotoSerializer},
    )
    def post(self, request: Request, **_: Any) -> Response:
        person, given = self.person(), self.valid(serializers.EnrolSerializer)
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
        return Response(serializers.PhotoSerializer(photo).data, 201 if outcome.added else 200)


class OnePhoto(View):
    def photo(self) -> Photo:
        return get_object_or_404(
            Photo.objects.filter(person__in=policy.people_managed_by(self.gallery)), pk=self.kwargs["pk"]
        )

    @extend_schema(summary="Download a photo", responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, **_: Any) -> HttpResponse:
        return HttpResponse(bytes(self.photo().jpeg), "image/jpeg")

    @extend_schema(summary="Delete a photo", responses={204: None})
    def delete(self, request: Request, **_: Any) -> Response:
        Photo.objects.filter(pk=self.photo().pk).discard()
        return Response(status=204)


class JobsView(View):
    serializer_class = serializers.JobSerializer

    def get_queryset(self) -> QuerySet[Job]:
        return self.gallery.jobs.filter(trial_method="")


@described(get="List the trainings")
class Jobs(JobsView, generics.ListAPIView[Any]):
    @extend_schema(summary="Train again", request=None, responses={202: serializers.JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        return Response(serializers.JobSerializer(jobs.request(self.gallery.pk)).data, 202)


@described(get="Follow a training")
class OneJob(JobsView, generics.RetrieveAPIView[Any]):
    pass


@described(get="List the sightings")
class Sightings(View, generics.ListAPIView[Any]):
    serializer_class, pagination_class = serializers.SightingSerializer, PagingByTime

    def get_queryset(self) -> QuerySet[Sighting]:
        return self.gallery.sightings.prefetch_related("person", "camera")


@extend_schema_view(get=extend_schema(summary="List the meetings", parameters=[serializers.DaySerializer]))
class Meetings(View, generics.ListAPIView[Any]):
    serializer_class = serializers.MeetingSerializer

    def get_queryset(self) -> QuerySet[Meeting]:
        query = serializers.DaySerializer(data=self.request.query_params)
        query.is_valid(raise_exception=True)
        return self.gallery.meetings.filter(**query.validated_data)

    @extend_schema(summary="The meeting that is open now or starts within the hour, or else a new one", request=None)
    def post(self, request: Request, slug: str) -> Response:
        return Response(serializers.MeetingSerializer(meetings.open_now(self.gallery)).data)


@described(get="List a meeting's marks")
class Marks(View, generics.ListAPIView[Any]):
    serializer_class = serializers.MarkSerializer

    def get_queryset(self) -> QuerySet[Mark]:
        return self.meeting().marks.select_related("person")

    @extend_schema(summary="Set a mark or its times, as staff would by hand", request=serializers.SetMarkSerializer)
    def post(self, request: Request, **_: Any) -> Response:
        with timezone.override(self.gallery.zone):
            meeting, given = self.meeting(), self.valid(serializers.SetMarkSerializer)
        person = get_object_or_404(self.gallery.past_and_present(), code=given["person_id"])
        status, reason = given.get("status", ""), given["reason"]
        if given["times"]:
            decisions.set_times(meeting, person.pk, given["times"], None, reason, Source.API, status)
        else:
            decisions.decide(meeting, [person.pk], status, None, reason, Source.API)
        return Response(serializers.MarkSerializer(meeting.marks.get(person=person)).data)
