"""Whole terms, played through the real actions, and compared with what really happened in the story."""

import random
from collections import Counter, defaultdict
from datetime import date, time, timedelta
from functools import partial

import pytest

from faceweb.attendance import leave
from faceweb.attendance.models import Leave, Mark
from faceweb.devices.models import Room
from faceweb.galleries import memberships
from faceweb.galleries.models import Gallery
from faceweb.reports import hours
from faceweb.reports.selection import Selection
from faceweb.schedule import timetable
from faceweb.schedule.models import DaysOff
from tests.site.records import MINUTE, Clock, at_kiosk, consenting, group, moment, on_camera, slot

pytestmark = pytest.mark.slow

DAY, WEEK = timedelta(days=1), timedelta(weeks=1)


class Story:
    """Things to do, each at its moment, and the marks that should come of them."""

    def __init__(self, time_machine, first_day):
        self.clock, self.events, self.statuses = Clock(time_machine), [], {}
        self.clock.set(moment(0, day=first_day - WEEK))

    def at(self, when, action, *args):
        self.events.append((when, partial(action, *args)))

    def kiosk(self, when, place, person, tap=None):
        self.at(when, at_kiosk, place, person, when, tap)

    def excuse(self, gallery, person, first, last):
        leave.grant(Leave(gallery=gallery, person=person, first_day=first, last_day=last, reason="Ill"))

    def note(self, title, day, starts, expected, arrivals, on_leave):
        """The reference: who came is present or late; of the rest, who has leave is excused, and the others absent."""
        for person in expected if arrivals else ():
            if person in arrivals:
                status = "late" if arrivals[person] > starts + 10 * MINUTE else "present"
            else:
                status = "excused" if person in on_leave else "absent"
            self.statuses[title, day, person.pk] = status

    def play(self):
        for when, action in sorted(self.events, key=lambda event: event[0]):
            self.clock.set(when)
            action()
        self.clock.set(self.clock.now + WEEK)

    def check(self, gallery, titles):
        report = Selection(gallery)
        wanted = {key: status for key, status in self.statuses.items() if key[0] in titles}
        rows = report.marks.values_list("meeting__title", "meeting__day", "person", "status")
        assert {row[:3]: row[3] for row in rows} == wanted
        for person in report.people:
            counts = Counter(status for key, status in wanted.items() if key[2] == person.pk)
            came = counts["present"] + counts["late"]
            assert report.tallies[person.pk].percent == 100 * came // (came + counts["absent"])


def test_a_spring_term_of_two_courses_in_one_hall(db, time_machine):
    """Each Monday has a lecture, then the other course, and then two labs side by side."""
    chance, mondays = random.Random(1), [date(2025, 2, 3) + week * WEEK for week in range(12)]
    story, hall = Story(time_machine, mondays[0]), Room.objects.create(name="Hall")
    physics, maths = (Gallery.objects.create(name=name) for name in ("Physics", "Maths"))
    ada, alan = (consenting(name, physics, maths) for name in ("Ada", "Alan"))
    grace, emmy, kurt = consenting("Grace", physics), consenting("Emmy", physics), consenting("Kurt", maths)
    lab_a, lab_b = group(physics, "A", ada, grace), group(physics, "B", alan, emmy)
    lines = [
        ("Lecture", physics, 9, []),
        ("Algebra", maths, 10, []),
        ("A", physics, 14, [lab_a]),
        ("B", physics, 14, [lab_b]),
    ]
    for title, gallery, hour, groups in lines:
        slot(gallery, mondays[0], mondays[-1], time(hour), time(hour + 1), [0], groups, title=title, room=hall)

    holiday, away, ill, swapped = mondays[2], mondays[4:7], mondays[7:10], mondays[6:]
    timetable.add_days_off(DaysOff(gallery=physics, first_day=holiday, last_day=holiday, reason="Holiday"), None)
    story.excuse(physics, alan, ill[0], ill[-1])
    story.at(moment(8, day=away[0]), memberships.leave, physics, [emmy.pk], None)
    story.at(moment(18, day=away[-1]), memberships.join, physics, [emmy.pk], None)
    story.at(moment(7, day=swapped[0]), memberships.set_group_members, lab_a, [ada.pk], swapped[0], None)
    story.at(
        moment(19, day=swapped[0]), memberships.set_group_members, lab_b, [alan.pk, emmy.pk, grace.pk], swapped[0], None
    )

    for day in mondays:
        stayed = [] if day in away else [emmy]
        rolls = {
            "Lecture": [ada, alan, grace, *stayed],
            "Algebra": [ada, alan, kurt],
            "A": [ada] if day in swapped else [ada, grace],
            "B": [alan, *stayed, *([grace] if day in swapped[1:] else [])],
        }
        for title, gallery, hour, _ in lines:
            if gallery == physics and day == holiday:
                continue
            starts, roll = moment(hour, day=day), rolls[title]
            arrivals = {each: starts + chance.randrange(-14, 25) * MINUTE for each in roll if chance.random() < 0.7}
            for person, arrival in arrivals.items():
                if title == "A":
                    story.at(arrival, on_camera, gallery.meetings.get(title=title, day=day), person, arrival)
                else:
                    story.kiosk(arrival, hall, person)
            story.note(title, day, starts, roll, arrivals, [alan] if gallery == physics and day in ill else [])
    story.play()

    assert set(story.statuses.values()) == {"present", "late", "excused", "absent"}
    story.check(physics, ["Lecture", "A", "B"])
    story.check(maths, ["Algebra"])


def test_a_summer_of_weekend_shifts_from_one_clock_change_to_the_other(db, time_machine):
    """Every third Saturday, which takes in both nights on which the clocks change."""
    chance, saturdays = random.Random(2), [date(2025, 3, 29) + 3 * week * WEEK for week in range(11)]
    assert saturdays[-1] == date(2025, 10, 25)
    story, gate = Story(time_machine, saturdays[0]), Room.objects.create(name="Gate")
    works = Gallery.objects.create(name="Works", check_out=True)
    ada, alan, grace, emmy = (consenting(name, works) for name in ("Ada", "Alan", "Grace", "Emmy"))
    shifts = [("Late", 14, 22, [ada, alan]), ("Night", 22, 6, [grace, emmy])]
    for title, starts, ends, crew in shifts:
        groups = [group(works, title, *crew)]
        slot(works, saturdays[0], saturdays[-1], time(starts), time(ends), [5], groups, title=title, room=gate)
    away, ill = saturdays[3:5], saturdays[6]
    story.at(moment(12, day=away[0]), memberships.leave, works, [emmy.pk], None)
    story.at(moment(1, day=away[-1] + DAY), memberships.join, works, [emmy.pk], None)  # during that night's shift
    story.excuse(works, grace, ill, ill)

    worked, forgotten = defaultdict(timedelta), set()
    for day in saturdays:
        for title, first_hour, last_hour, crew in shifts:
            starts, ends = moment(first_hour, day=day), moment(last_hour, day=day + DAY * (last_hour < first_hour))
            roll = [each for each in crew if not (each == emmy and day in away)]
            on_leave = [grace] if day == ill else []
            coming = [each for each in roll if each not in on_leave and (each == grace or chance.random() < 0.8)]
            arrivals = {each: starts + chance.randrange(-14, 25) * MINUTE for each in coming}
            for person, since in arrivals.items():
                story.kiosk(since, gate, person)
                if chance.random() < 0.5:
                    pause = starts + chance.randrange(150, 260) * MINUTE
                    story.kiosk(pause, gate, person, "Check out")
                    worked[person.pk, day] += pause - since
                    since = pause + chance.randrange(10, 70) * MINUTE
                    story.kiosk(since, gate, person, "Check in again")
                if person != grace and chance.random() < 0.25:
                    story.kiosk(ends - 5 * MINUTE, gate, person)  # only a glance
                    worked[person.pk, day] += timedelta()
                    forgotten.add((person.pk, day))
                else:
                    until = ends + chance.randrange(-14, 90) * MINUTE
                    story.kiosk(until, gate, person, "Check out")
                    worked[person.pk, day] += until - since
            story.note(title, day, starts, roll, arrivals, on_leave)
    story.play()

    story.check(works, ["Late", "Night"])
    days = list(hours.days(Selection(works).marks))
    assert {(each.person, each.day): each.worked for each in days} == worked
    assert {(each.person, each.day) for each in days if each.needs_attention} == forgotten != set()
    assert not Mark.objects.exclude(meeting__day__in=saturdays).exists()
