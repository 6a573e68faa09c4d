from typing import Any

from django.db.models import QuerySet
from django.forms import model_to_dict
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.request import Request
from rest_framework.response import Response

from faceweb.api.serializers.base import DaysFilter
from faceweb.api.serializers.schedule import (
    AddDaysOffSerializer,
    CancelSerializer,
    DaysOffSerializer,
    MeetingSerializer,
    SaveSlotSerializer,
    SeriesSerializer,
    SlotSerializer,
)
from faceweb.api.views.base import View, checked, described
from faceweb.schedule import meetings, timetable
from faceweb.schedule.forms import DaysOffForm, SlotForm
from faceweb.schedule.models import DaysOff, Meeting, Series, Slot


class MeetingsView(View):
    serializer_class = MeetingSerializer

    def get_queryset(self) -> QuerySet[Meeting]:
        return self.gallery.meetings.select_related("room").prefetch_related("groups")


@described(get="List the meetings")
class Meetings(MeetingsView, generics.ListAPIView[Any]):
    filters = DaysFilter

    def get_queryset(self) -> QuerySet[Meeting]:
        query = self.query()
        return super().get_queryset().filter(day__range=(query["since"], query["until"]))

    @extend_schema(summary="Get the meeting that is open or starts within the hour, or else start one", request=None)
    def post(self, request: Request, slug: str) -> Response:
        return Response(MeetingSerializer(meetings.open_now(self.gallery)).data)


@described(get="Read a meeting")
class OneMeeting(MeetingsView, generics.RetrieveAPIView[Any]):
    @extend_schema(summary="Cancel a meeting, or restore it", request=CancelSerializer)
    def patch(self, request: Request, **_: Any) -> Response:
        meeting, given = self.meeting(), self.valid(CancelSerializer)
        if "cancelled" in given:
            meetings.set_cancelled(meeting, given["cancelled"], None)
        return Response(MeetingSerializer(self.meeting()).data)


class CloseMeeting(MeetingsView):
    @extend_schema(summary="Close a meeting; whoever has no mark is absent", request=None)
    def post(self, request: Request, **_: Any) -> Response:
        meetings.close(self.meeting(), None)
        return Response(MeetingSerializer(self.meeting()).data)


class SlotsView(View):
    serializer_class = SlotSerializer

    def get_queryset(self) -> QuerySet[Slot]:
        return self.gallery.slots.select_related("room").prefetch_related("groups")

    def save(self, slot: Slot, status: int) -> Response:
        present = model_to_dict(slot) | {"last_day": slot.last_day if slot.weekdays else None}
        given = checked(SlotForm(self.gallery, present | self.valid(SaveSlotSerializer), instance=slot))
        timetable.save_slot(slot, given["groups"], None, held_too=given["held_too"] or not slot.weekdays)
        return Response(SlotSerializer(slot).data, status)


@described(get="List the lines of the timetable")
class Slots(SlotsView, generics.ListAPIView[Any]):
    @extend_schema(
        summary="Add a line, and so its meetings", request=SaveSlotSerializer, responses={201: SlotSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        return self.save(Slot(gallery=self.gallery), 201)


@described(get="Read a line", delete="Remove a line; meetings that were held stay")
class OneSlot(SlotsView, generics.RetrieveDestroyAPIView[Any]):
    @extend_schema(summary="Change a line, and so its meetings", request=SaveSlotSerializer)
    def patch(self, request: Request, **_: Any) -> Response:
        return self.save(self.get_object(), 200)

    def perform_destroy(self, instance: Slot) -> None:
        timetable.remove_slot(instance, None)


@described(get="List the series that were imported from a file")
class ImportedSeries(View, generics.ListAPIView[Any]):
    serializer_class = SeriesSerializer

    def get_queryset(self) -> QuerySet[Series]:
        return self.gallery.series.select_related("room").prefetch_related("groups")


class DaysOffView(View):
    serializer_class = DaysOffSerializer

    def get_queryset(self) -> QuerySet[DaysOff]:
        return self.gallery.days_off.all()


@described(get="List the gallery's own days off")
class DaysOffPeriods(DaysOffView, generics.ListAPIView[Any]):
    filters = DaysFilter

    def get_queryset(self) -> QuerySet[DaysOff]:
        return self.within_days(super().get_queryset())

    @extend_schema(
        summary="Add days off, which cancel meetings", request=AddDaysOffSerializer, responses={201: DaysOffSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        days = DaysOff(gallery=self.gallery)
        checked(DaysOffForm(self.valid(AddDaysOffSerializer), instance=days))
        timetable.add_days_off(days, None)
        return Response(DaysOffSerializer(days).data, 201)


@described(delete="Remove days off, which restores their meetings")
class OneDaysOffPeriod(DaysOffView, generics.DestroyAPIView[Any]):
    def perform_destroy(self, instance: DaysOff) -> None:
        timetable.remove_days_off(instance, None)
