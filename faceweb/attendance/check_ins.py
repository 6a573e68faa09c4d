"""What staff cameras and photos of the room record. All of it is tied to the meeting that staff chose."""

from collections.abc import Collection, Mapping
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from faceweb.accounts.models import User
from faceweb.attendance import evidence, marks
from faceweb.attendance.models import CheckIn, Coverage, Source
from faceweb.core.errors import RefusedError
from faceweb.history.models import Sighting
from faceweb.people.models import ConsentState, Person
from faceweb.schedule import meetings
from faceweb.schedule.models import Meeting


def may_be_recognised(person: int) -> bool:
    """False if they withdrew, or were erased, since the camera last heard. The lock holds off an erasure."""
    return Person.objects.select_for_update().filter(pk=person, consent=ConsentState.GIVEN).exists()


def judge_check_in(meetings: Collection[Meeting], person: int, at: datetime) -> None:
    """A check-in that is saved late can change where the person's later ones at a door count."""
    marks.judge_arrival([each.pk for each in meetings], [person])
    at_a_door = CheckIn.objects.filter(person=person, tied=False, since__gt=at)
    for meeting in meetings:
        if at_a_door.filter(gallery=meeting.gallery_id, since__lt=meeting.closing_time).exists():
            marks.judge_again(evidence.overlapping(meeting).values_list("pk", flat=True))


@transaction.atomic
def seen_by_staff_camera(meeting: Meeting, person: int, at: datetime, sighting: Sighting | None) -> CheckIn | None:
    if not may_be_recognised(person) or not marks.lock([meeting.pk]):
        return None
    check_in = CheckIn.objects.create(
        gallery_id=meeting.gallery_id,
        meeting_id=meeting.pk,
        tied=True,
        person_id=person,
        since=at,
        until=at,
        source=Source.CAMERA,
        sighting=sighting,
    )
    judge_check_in([meeting], person, at)
    return check_in


@transaction.atomic
def still_there(last_seen: Mapping[CheckIn, datetime]) -> None:
    """Extend a staff camera's check-ins, but not of someone who has withdrawn since."""
    consenting = Person.objects.filter(pk__in=[each.person_id for each in last_seen], consent=ConsentState.GIVEN)
    people = set(consenting.select_for_update().order_by("pk").values_list("pk", flat=True))
    for check_in, until in last_seen.items():
        if check_in.person_id in people:
            CheckIn.objects.filter(pk=check_in.pk, until__lt=until).update(until=until)
    marks.judge_arrival((each.meeting_id for each in last_seen if each.meeting_id), people)


@transaction.atomic
def seen_in_photo(meeting: Meeting, people: Collection[int], by: User) -> None:
    """Staff have checked that these members are in a photo of the room."""
    if meeting.cancelled:
        raise RefusedError("The meeting is cancelled. Restore it first.")
    now = timezone.now()
    members = meeting.gallery.members_on(meeting.day).filter(pk__in=people)
    CheckIn.objects.bulk_create(
        CheckIn(
            gallery=meeting.gallery,
            meeting=meeting,
            tied=True,
            person=person,
            since=now,
            until=now,
            source=Source.PHOTO,
        )
        for person in members
    )
    marks.judge_again([meeting.pk], by)


@transaction.atomic
def cover(meeting_id: int, kiosk: int | None, since: datetime, until: datetime, *, ended: bool) -> None:
    """Note that a kiosk or, with none, a staff camera has been sending frames. Call it again as the stretch grows."""
    for meeting in marks.lock([meeting_id]):
        Coverage.objects.update_or_create(
            meeting=meeting, kiosk=kiosk, since=since, defaults={"until": until, "ended": ended}
        )
        if kiosk is None:
            meetings.keep_open(meeting, until)
        if meeting.state != Meeting.State.OPEN:
            marks.judge_again([meeting_id])
