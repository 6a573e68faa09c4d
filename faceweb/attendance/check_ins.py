"""What staff cameras and photos of the room record. All of it is tied to the meeting that staff chose."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from faceweb.accounts.models import User
from faceweb.attendance import evidence, marks
from faceweb.attendance.models import CheckIn, Coverage, Source
from faceweb.core.errors import RefusedError
from faceweb.history.models import Sighting
from faceweb.people.models import Person
from faceweb.schedule import meetings
from faceweb.schedule.models import Meeting


@dataclass(frozen=True)
class Arrival:
    """Of someone whom a staff camera named."""

    meeting: Meeting
    person: int
    at: datetime
    sighting: Sighting | None


@dataclass(frozen=True)
class CoveredStretch:
    """For which a kiosk or, with none, a staff camera has been sending frames."""

    meeting: int
    kiosk: int | None
    since: datetime
    until: datetime
    ended: bool


def may_be_recognised(person: int) -> bool:
    """False if they withdrew, or were erased, since the camera last heard. The lock holds off an erasure."""
    return bool(Person.objects.filter(pk=person).consenting_ids_locked())


def judge_check_in(meetings: Collection[Meeting], people: Collection[int], at: datetime) -> None:
    """A check-in that is saved late can change where the person's later ones at a door count."""
    marks.judge_arrival([each.pk for each in meetings], people)
    at_a_door = CheckIn.objects.filter(person__in=people, tied=False, since__gt=at)
    for meeting in meetings:
        if at_a_door.filter(gallery=meeting.gallery_id, since__lt=meeting.closing_time).exists():
            marks.judge_again(evidence.overlapping(meeting).values_list("pk", flat=True))


@transaction.atomic
def seen_by_staff_cameras(arrivals: list[Arrival]) -> list[CheckIn | None]:
    """Each meeting is judged once for all of them. None stands for a person or a meeting that is gone."""
    people = Person.objects.filter(pk__in={each.person for each in arrivals}).consenting_ids_locked()
    locked = {meeting.pk: meeting for meeting in marks.lock(each.meeting.pk for each in arrivals)}
    check_ins = [_check_in(each) if each.person in people and each.meeting.pk in locked else None for each in arrivals]
    made = CheckIn.objects.bulk_create(filter(None, check_ins))
    for meeting in locked.values():
        if theirs := [each for each in made if each.meeting_id == meeting.pk]:
            judge_check_in([meeting], {each.person_id for each in theirs}, min(each.since for each in theirs))
    return check_ins


def _check_in(arrival: Arrival) -> CheckIn:
    return CheckIn(
        gallery_id=arrival.meeting.gallery_id,
        meeting_id=arrival.meeting.pk,
        tied=True,
        person_id=arrival.person,
        since=arrival.at,
        until=arrival.at,
        source=Source.CAMERA,
        sighting=arrival.sighting,
    )


@transaction.atomic
def still_there(last_seen: Mapping[CheckIn, datetime]) -> None:
    """Extend a staff camera's check-ins, but not of someone who has withdrawn since."""
    people = Person.objects.filter(pk__in={each.person_id for each in last_seen}).consenting_ids_locked()
    by_meeting = defaultdict(set)
    for check_in, until in last_seen.items():
        if check_in.person_id in people and check_in.meeting_id:
            CheckIn.objects.filter(pk=check_in.pk, until__lt=until).update(until=until)
            by_meeting[check_in.meeting_id].add(check_in.person_id)
    for meeting in sorted(by_meeting):
        marks.judge_arrival([meeting], by_meeting[meeting])


@transaction.atomic
def seen_in_photo(meeting: Meeting, people: Collection[int], by: User) -> None:
    """Staff have checked that these members are in a photo of the room."""
    if meeting.cancelled:
        raise RefusedError(_("The meeting is cancelled. Restore it first."))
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
def cover_all(stretches: list[CoveredStretch]) -> None:
    """Give a stretch again as it grows."""
    for meeting in marks.lock(each.meeting for each in stretches):
        theirs = [each for each in stretches if each.meeting == meeting.pk]
        for each in theirs:
            known = {"meeting": meeting, "kiosk": each.kiosk, "since": each.since}
            if not Coverage.objects.filter(**known).update(until=each.until, ended=each.ended):
                Coverage.objects.create(**known, until=each.until, ended=each.ended)
        if last_frame := max((each.until for each in theirs if each.kiosk is None), default=None):
            meetings.keep_open(meeting, last_frame)
        if meeting.state != Meeting.State.OPEN:
            marks.judge_again([meeting.pk])
