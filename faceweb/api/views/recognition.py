from datetime import datetime, time
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from faceweb.api.paging import PagingByTime
from faceweb.api.serializers.base import DaysFilter
from faceweb.api.serializers.people import (
    UploadSerializer,
)
from faceweb.api.serializers.recognition import FacesSerializer, JobSerializer, SightingSerializer
from faceweb.api.views.base import View, described
from faceweb.devices.models import Key
from faceweb.history.models import Sighting
from faceweb.recognisers import jobs
from faceweb.recognisers.models import Job
from faceweb.recognisers.recogniser import recogniser_for


class Identify(View):
    parser_classes, scope = [MultiPartParser], Key.Scope.IDENTIFY

    @extend_schema(
        summary="Name the faces in a photo; nothing is recorded",
        request=UploadSerializer,
        responses=FacesSerializer,
    )
    def post(self, request: Request, slug: str) -> Response:
        recogniser = recogniser_for(self.gallery)
        verdicts = recogniser.identify_photo(self.valid(UploadSerializer)["photo"])
        return Response({"faces": [recogniser.face_json(verdict.face, verdict.person) for verdict in verdicts]})


class JobsView(View):
    serializer_class = JobSerializer

    def get_queryset(self) -> QuerySet[Job]:
        return self.gallery.jobs.filter(trial_method="")


@described(get="List the trainings")
class Jobs(JobsView, generics.ListAPIView[Any]):
    @extend_schema(summary="Train again", request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        return Response(JobSerializer(jobs.request(self.gallery.pk)).data, 202)


@described(get="Follow a training")
class OneJob(JobsView, generics.RetrieveAPIView[Any]):
    pass


@described(get="List the sightings")
class Sightings(View, generics.ListAPIView[Any]):
    serializer_class, pagination_class = SightingSerializer, PagingByTime
    filters = DaysFilter

    def get_queryset(self) -> QuerySet[Sighting]:
        query, zone = self.query(), self.gallery.zone
        period = datetime.combine(query["since"], time.min, zone), datetime.combine(query["until"], time.max, zone)
        return self.gallery.sightings.filter(at__range=period).prefetch_related("person", "camera")
