"""The sample class: numbered students with no faces and no addresses, a timetable, and a term of marks."""

import itertools
import random
from datetime import date, time, timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from faceweb.accounts.models import User
from faceweb.attendance import leave, marks
from faceweb.attendance.models import Decision, Leave, Source, Status
from faceweb.core.errors import RefusedError
from faceweb.core.names import folded
from faceweb.galleries import memberships
from faceweb.galleries.configuration import save_gallery
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.schedule import timetable
from faceweb.schedule.models import Slot

# How often each student comes. The last two fall under the threshold, so that the reports have someone to point out.
ATTENDANCE_RATES = (1.0, 0.95, 1.0, 0.9, 0.95, 0.85, 1.0, 0.9, 0.95, 0.9, 0.65, 0.5)
THRESHOLD = 75
LATE_BY = timedelta(minutes=15)
SHARE_LATE = 0.1
TERM_SO_FAR = timedelta(weeks=10)
TERM_TO_COME = timedelta(weeks=2)
LEAVE_LENGTH = timedelta(days=6)
WEEKDAYS = [0, 2, 4]


@transaction.atomic
def make_sample(by: User) -> Gallery:
    if Gallery.objects.filter(is_sample=True).exists():
        raise RefusedError(_("The sample class is already here."))
    students = [_student(number) for number in range(1, len(ATTENDANCE_RATES) + 1)]
    names = {str(student.uuid): student.name for student in students}
    gallery = Gallery(name=_free_name(), threshold=THRESHOLD, is_sample=True, sample_people=names)
    save_gallery(gallery, by)
    first_day = gallery.today() - TERM_SO_FAR
    memberships.join(gallery, [student.pk for student in students], by, since=first_day)
    _add_timetable(gallery, first_day, by)
    week_off = {"first_day": first_day + LEAVE_LENGTH, "last_day": first_day + 2 * LEAVE_LENGTH}
    on_leave = Leave(gallery=gallery, person=students[1], reason=_("Sample leave"), **week_off)
    leave.grant(on_leave)
    _take_attendance(gallery, students, on_leave)
    return gallery


def _student(number: int) -> Person:
    return Person.objects.create(name=_("Sample student %(number)s") % {"number": f"{number:02}"})


def _free_name() -> str:
    stem = _("Sample class")
    names = itertools.chain([stem], (f"{stem} {number}" for number in itertools.count(2)))
    return next(name for name in names if not Gallery.objects.filter(sort_name=folded(name)).exists())


def _add_timetable(gallery: Gallery, first_day: date, by: User) -> None:
    lessons = Slot(
        gallery=gallery,
        title=_("Sample lesson"),
        first_day=first_day,
        last_day=gallery.today() + TERM_TO_COME,
        weekdays=WEEKDAYS,
        starts=time(9),
        ends=time(10),
    )
    timetable.save_slot(lessons, [], by)


def _take_attendance(gallery: Gallery, students: list[Person], on_leave: Leave) -> None:
    """Only who came is recorded, as if by hand. The absences and excuses follow from judging, as in any gallery."""
    meetings = list(gallery.meetings.not_cancelled().over(timezone.now()))
    chance = random.Random(0)
    decisions = []
    for student, rate in zip(students, ATTENDANCE_RATES, strict=True):
        for meeting in chance.sample(meetings, round(rate * len(meetings))):
            if student == on_leave.person and on_leave.first_day <= meeting.day <= on_leave.last_day:
                continue
            status = Status.LATE if chance.random() < SHARE_LATE else Status.PRESENT
            arrived = meeting.starts + LATE_BY if status == Status.LATE else meeting.starts
            times = {"since": arrived, "until": meeting.ends}
            decisions.append(
                Decision(meeting=meeting, person=student, status=status, source=Source.HAND, at=meeting.ends, **times)
            )
    Decision.objects.bulk_create(decisions)
    marks.judge_again(meeting.pk for meeting in meetings)
