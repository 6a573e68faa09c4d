"""Checking in and out with nobody watching: at a kiosk, or from one's own browser.

Passing the challenge checks a person in where they are expected. Anything else is only offered, and takes a tap:
checking out, coming back from a break, or joining a meeting that does not expect them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from faceweb.attendance import evidence, marks
from faceweb.attendance.check_ins import judge_check_in, may_be_recognised
from faceweb.attendance.codes import Scan
from faceweb.attendance.models import ATTENDED, CheckIn, Direction, Mark, Source
from faceweb.galleries.models import Gallery
from faceweb.history.models import Sighting
from faceweb.people.models import Person
from faceweb.schedule.models import Meeting, MeetingQuerySet

MAX_OVERTIME = timedelta(hours=6)  # after a shift's end, during which people can still check out
MAX_SHIFT = timedelta(hours=18)  # someone who came longer ago than this forgot to check out
JUST_LEFT = timedelta(hours=1)  # someone who checked out this recently is not checked in again without being asked


@dataclass(frozen=True)
class Door:
    """Where someone checks in."""

    source: Source
    device: int | None = None
    room: int | None = None
    browser: str = ""
    scan: Scan | None = None  # It ties the check-in to its meeting, and is when the person arrived.

    def admits(self, person: int) -> bool:
        """A face counts only while its owner consents. The lock holds off an erasure."""
        if self.source in (Source.PIN, Source.BADGE, Source.CODE_ONLY):
            return Person.objects.select_for_update().filter(pk=person).exists()
        return may_be_recognised(person)


CHECK_IN = gettext_noop("Check in to %(meeting)s")
CHECK_IN_AGAIN = gettext_noop("Check in again")
CHECK_OUT = gettext_noop("Check out")
LEAVING_INSTEAD = gettext_noop("I am leaving, not arriving")
FORGOT_TO_CHECK_OUT = gettext_noop("I am arriving, and forgot to check out")
FORGOT_TO_CHECK_IN = gettext_noop("I am leaving, and forgot to check in")


@dataclass(frozen=True)
class Offer:
    wording: str  # one of the above
    direction: str
    meetings: list[Meeting]
    replaces: list[int] = field(default_factory=list)  # check-ins that it shows to have been a mistake

    @property
    def label(self) -> str:
        """In the language that is active when it is read. None is on the thread that makes the offer."""
        return _(self.wording) % {"meeting": self.meetings[0]}


@dataclass(frozen=True)
class Outcome:
    marks: list[Mark] = field(default_factory=list)  # theirs, at the meetings that this concerned
    offers: list[Offer] = field(default_factory=list)  # the likeliest first
    direction: str = ""  # what was recorded; empty if it changed nothing


def served(meetings: MeetingQuerySet, now: datetime) -> list[Meeting]:
    return list(to_serve(meetings, now).select_related("gallery").order_by("starts", "pk"))


def to_serve(meetings: MeetingQuerySet, now: datetime) -> MeetingQuerySet:
    """Those that are open, and shifts that are over while someone has still to check out, or has just done so."""
    theirs = Mark.objects.filter(Q(left=False) | Q(last_seen__gt=now - JUST_LEFT), status__in=ATTENDED)
    in_overtime = Q(Exists(theirs.filter(meeting=OuterRef("pk"))), check_out=True)
    is_open = Q(closes=None, ends__gt=now) | Q(closes__gt=now)
    recent = meetings.not_cancelled().not_over(now - MAX_OVERTIME).filter(opens__lte=now)
    return recent.filter(is_open | in_overtime)


@transaction.atomic
def arrive(
    door: Door, person: int, at: datetime, meetings: list[Meeting], sightings: Mapping[int, Sighting | None]
) -> Outcome:
    """Someone has shown who they are. `sightings` are by gallery; `meetings` are those that the door serves."""
    if not door.admits(person):
        return Outcome()
    meetings = marks.lock(each.pk for each in meetings)
    at = min(at, door.scan.at) if door.scan else at
    open_now = sorted((each for each in meetings if at < each.closing_time), key=lambda each: abs(each.starts - at))
    expecting = [each for each in open_now if door.scan or each.expected().filter(pk=person).exists()]
    by_likelihood = expecting + [each for each in open_now if each not in expecting]
    shifts = _current_shifts(person, at, meetings)
    at_work = {mark.meeting.gallery_id for mark in shifts}

    arrivals: dict[int, list[Meeting]] = {}  # by check-in
    for gallery in {each.gallery_id for each in expecting} - at_work:
        theirs = [each for each in open_now if each.gallery_id == gallery]
        check_in = _new(door, person, max(at, min(each.opens for each in theirs)), gallery, sightings)
        expected_at = [each for each in theirs if each in expecting]
        if door.scan:
            check_in.meeting, check_in.tied, check_in.since, check_in.until = theirs[0], True, at, at
        elif all(at >= each.ends for each in expected_at):  # Only a meeting that was reopened is left.
            check_in.meeting = expected_at[0]
        check_in.save()
        taking = [each for each in theirs if _counts(check_in, each)]
        if taking:
            CheckIn.objects.filter(pk=check_in.pk).update(meeting=taking[0])
            arrivals[check_in.pk] = taking
        else:  # They came for another gallery's meeting.
            check_in.delete()
    counted = [meeting for taking in arrivals.values() for meeting in taking]
    judge_check_in(counted, [person], at)

    offers = _offers_at_work(shifts, at, by_likelihood)
    if starting := [each for each in counted if each.check_out]:
        mistaken = [pk for pk, taking in arrivals.items() if any(each.check_out for each in taking)]
        ending = _still_inside(person, at, starting)
        offers.append(Offer(LEAVING_INSTEAD, Direction.OUT, ending or starting, mistaken))
    attended = Mark.objects.filter(person=person, meeting__in=open_now, status__in=ATTENDED)
    settled = set(attended.values_list("meeting", flat=True)) | {each.pk for each in counted}
    for meeting in expecting if counted else by_likelihood:
        if meeting.pk not in settled and meeting.gallery_id not in at_work:
            offers.append(Offer(CHECK_IN, Direction.IN, [meeting]))
    return Outcome(_marks(person, counted) or shifts, offers, Direction.IN if counted else "")


@transaction.atomic
def accept(door: Door, person: int, at: datetime, offer: Offer, sightings: Mapping[int, Sighting | None]) -> Outcome:
    if not door.admits(person):
        return Outcome()
    meetings = marks.lock(each.pk for each in offer.meetings)
    mistaken = CheckIn.objects.filter(pk__in=offer.replaces)
    emptied = [other.pk for each in mistaken if each.meeting for other in evidence.overlapping(each.meeting)]
    mistaken.delete()
    for meeting in meetings:
        check_in = _new(door, person, at, meeting.gallery_id, sightings)
        check_in.meeting, check_in.tied, check_in.direction = meeting, True, offer.direction
        check_in.save()
    marks.judge_again(emptied)
    judge_check_in(meetings, [person], at)
    return Outcome(_marks(person, meetings), direction=offer.direction)


def _new(door: Door, person: int, at: datetime, gallery: int, sightings: Mapping[int, Sighting | None]) -> CheckIn:
    return CheckIn(
        gallery_id=gallery,
        person_id=person,
        since=at,
        until=at,
        source=door.source,
        device_id=door.device,
        room_id=door.room,
        browser=door.browser,
        sighting=sightings.get(gallery),
    )


def _counts(check_in: CheckIn, meeting: Meeting) -> bool:
    found = evidence.evidence_for(meeting, [check_in.person_id])
    return any(each.id == check_in.pk for each in found.counted(check_in.person_id))


def _marks(person: int, meetings: list[Meeting]) -> list[Mark]:
    found = Mark.objects.filter(person=person, meeting__in=meetings)
    return list(found.select_related("meeting__gallery").order_by("-meeting__starts"))


def _current_shifts(person: int, at: datetime, meetings: list[Meeting]) -> list[Mark]:
    """Their marks at the shifts that they are inside, on a break from, or have just left; the latest first."""

    def is_current(mark: Mark) -> bool:
        if not mark.left:
            return mark.attended and at - (mark.last_seen or mark.meeting.starts) < MAX_SHIFT
        return at < mark.meeting.closing_time or at - (mark.last_seen or at) < JUST_LEFT

    return [mark for mark in _marks(person, [each for each in meetings if each.check_out]) if is_current(mark)]


def _still_inside(person: int, at: datetime, starting: list[Meeting]) -> list[Meeting]:
    """The shift before these, if they came to it recently and have not checked out: the door no longer serves it."""
    galleries = [each.gallery_id for each in starting]
    earlier = Meeting.objects.not_cancelled().over(at).filter(gallery__in=galleries, check_out=True)
    inside = Mark.objects.filter(person=person, status__in=ATTENDED, left=False, last_seen__gt=at - MAX_SHIFT)
    return [mark.meeting for mark in inside.filter(meeting__in=earlier).order_by("-last_seen")[:1]]


def _offers_at_work(shifts: list[Mark], at: datetime, open_now: list[Meeting]) -> list[Offer]:
    inside = [mark.meeting for mark in shifts if not mark.left]
    offers = []
    if inside:  # One check-out ends all that is running, but not an earlier shift whose check-out was forgotten.
        running = [each for each in inside if at < each.closing_time]
        offers.append(Offer(CHECK_OUT, Direction.OUT, running or inside[:1]))
    theirs = [mark.meeting for mark in shifts]
    for meeting in sorted(open_now, key=lambda each: each not in theirs):
        if meeting in inside:
            offers.append(Offer(FORGOT_TO_CHECK_OUT, Direction.IN, [meeting]))
        elif meeting in theirs:
            offers.append(Offer(CHECK_IN_AGAIN, Direction.IN, [meeting]))
        elif meeting.gallery_id in {each.gallery_id for each in theirs}:
            offers.append(Offer(CHECK_IN, Direction.IN, [meeting]))
    for mark in shifts:
        if mark.left and not inside and at < mark.meeting.closing_time:
            offers.append(Offer(FORGOT_TO_CHECK_IN, Direction.OUT, [mark.meeting]))
    return offers


def inside_now(meetings: MeetingQuerySet) -> list[Mark]:
    """The marks of those who are there at this moment, one for each person. People marked by hand are among them."""
    now = timezone.now()
    current = served(meetings, now)
    present = Mark.objects.filter(Q(left=False) | Q(last_seen__gt=now), meeting__in=current, status__in=ATTENDED)
    arrived = present.exclude(first_seen__gt=now).select_related("person", "meeting")
    latest = {mark.person_id: mark for mark in arrived.order_by("person__sort_name", "person", "meeting__starts")}
    return list(latest.values())


def remote_openings(person: Person, galleries: list[Gallery]) -> list[Meeting]:
    """The meetings of these galleries at which the person has something to do from their own browser."""
    theirs = person.marks.filter(status__in=ATTENDED).values("meeting")
    unsettled = Meeting.objects.filter(Q(check_out=True) | ~Q(pk__in=theirs), gallery__in=galleries)
    return served(unsettled.expecting(person.pk), timezone.now())
