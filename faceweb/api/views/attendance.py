from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from faceweb.api.paging import PagingByPosition
from faceweb.api.serializers.attendance import (
    GrantLeaveSerializer,
    HoursFilter,
    HoursSerializer,
    LeaveSerializer,
    MarkSerializer,
    SetMarkSerializer,
)
from faceweb.api.serializers.base import PersonAndDaysFilter
from faceweb.api.views.base import View, checked, described
from faceweb.attendance import decisions, leave
from faceweb.attendance.forms import LeaveForm
from faceweb.attendance.models import Leave, Mark, Source
from faceweb.reports import hours
from faceweb.reports.selection import Selection


@described(get="List a meeting's marks")
class Marks(View, generics.ListAPIView[Any]):
    serializer_class = MarkSerializer

    def get_queryset(self) -> QuerySet[Mark]:
        return self.meeting().marks.select_related("person")

    @extend_schema(summary="Set a mark or its times, as staff would by hand", request=SetMarkSerializer)
    def post(self, request: Request, **_: Any) -> Response:
        with timezone.override(self.gallery.zone):
            meeting, given = self.meeting(), self.valid(SetMarkSerializer)
        person = self.past_or_present(given["person_id"])
        status, reason = given.get("status", ""), given["reason"]
        if given["times"]:
            decisions.set_times(meeting, person.pk, given["times"], None, reason, Source.API, status)
        else:
            decisions.decide(meeting, [person.pk], status, None, reason, Source.API)
        return Response(MarkSerializer(meeting.marks.get(person=person)).data)


class LeaveView(View):
    serializer_class = LeaveSerializer

    def get_queryset(self) -> QuerySet[Leave]:
        return self.gallery.leave.select_related("person")


@described(get="List the periods of leave")
class LeavePeriods(LeaveView, generics.ListAPIView[Any]):
    filters = PersonAndDaysFilter

    def get_queryset(self) -> QuerySet[Leave]:
        periods, code = self.within_days(super().get_queryset()), self.query().get("person_id")
        return periods.filter(person__code=code) if code else periods

    @extend_schema(
        summary="Excuse someone for some days", request=GrantLeaveSerializer, responses={201: LeaveSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        given = self.valid(GrantLeaveSerializer)
        period = Leave(gallery=self.gallery, person=self.past_or_present(given["person_id"]))
        checked(LeaveForm(given, instance=period))
        leave.grant(period)
        return Response(LeaveSerializer(period).data, 201)


@described(delete="Withdraw leave")
class OneLeavePeriod(LeaveView, generics.DestroyAPIView[Any]):
    def perform_destroy(self, instance: Leave) -> None:
        leave.withdraw(instance, None)


class Hours(View):
    serializer_class, pagination_class = HoursSerializer, PagingByPosition
    filters = HoursFilter

    @extend_schema(
        summary="List each person's hours, day by day", responses=HoursSerializer(many=True), operation_id="hours_list"
    )
    def get(self, request: Request, slug: str) -> Response:
        query = self.query()
        group = get_object_or_404(self.gallery.groups.all(), pk=query["group"]) if "group" in query else None
        rows: Any = [
            vars(day) | {"person": person, "hours": day.hours}
            for person, day in hours.by_name(Selection(self.gallery, query["since"], query["until"], group))
            if person.code == query.get("person_id", person.code)
        ]
        return self.get_paginated_response(HoursSerializer(self.paginate_queryset(rows), many=True).data)
