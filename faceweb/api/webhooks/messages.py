"""What each message says. Meetings and marks look as they do in the API."""

import json
from collections.abc import Sequence
from typing import Any

from django.utils import timezone

from faceweb.api.models import Delivery, Event, Webhook
from faceweb.api.serializers.attendance import MarkSerializer
from faceweb.api.serializers.schedule import MeetingSerializer
from faceweb.attendance.models import Mark, MarkChange
from faceweb.people.models import Person
from faceweb.schedule.models import Meeting


def queue_marks(webhooks: Sequence[Webhook], changes: Sequence[MarkChange]) -> None:
    meetings = Meeting.objects.select_related("gallery").in_bulk({change.meeting_id for change in changes})
    people = Person.objects.in_bulk({change.person_id for change in changes})
    stored = Mark.objects.filter(meeting__in=meetings, person__in=people).select_related("person")
    marks = {(mark.meeting_id, mark.person_id): mark for mark in stored}
    about, serializer = {pk: _about(meeting) for pk, meeting in meetings.items()}, MarkSerializer()
    deliveries = []
    for change in changes:
        meeting, person = meetings[change.meeting_id], people[change.person_id]
        mark = marks.get((meeting.pk, person.pk))
        data = about[meeting.pk] | {"person_id": person.code, "mark": mark and serializer.to_representation(mark)}
        deliveries += _deliveries(webhooks, Event.MARK_CHANGED, data, meeting, person)
    Delivery.objects.bulk_create(deliveries)


def queue_closed_meeting(webhooks: Sequence[Webhook], pk: int) -> None:
    if meeting := Meeting.objects.not_cancelled().filter(pk=pk).first():
        Delivery.objects.bulk_create(_deliveries(webhooks, Event.MEETING_CLOSED, _about(meeting), meeting))


def queue_test(webhook: Webhook) -> None:
    webhook.deliveries.create(event=Event.TEST, body=_body(Event.TEST, {}))


def _about(meeting: Meeting) -> dict[str, Any]:
    return {"gallery": meeting.gallery.slug, "meeting": MeetingSerializer(meeting).data}


def _deliveries(
    webhooks: Sequence[Webhook], event: Event, data: dict[str, Any], meeting: Meeting, person: Person | None = None
) -> list[Delivery]:
    body = _body(event, data)
    return [
        Delivery(webhook=webhook, gallery=meeting.gallery, person=person, event=event, body=body)
        for webhook in webhooks
        if webhook.gallery_id in (None, meeting.gallery_id)
    ]


def _body(event: Event, data: dict[str, Any]) -> str:
    return json.dumps({"type": event, "timestamp": timezone.now().isoformat(), "data": data}, ensure_ascii=False)
