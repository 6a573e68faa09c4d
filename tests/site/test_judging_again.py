"""Random days of real actions, in two galleries that share a room. No change may leave a stored mark behind."""

import copy
import random
from contextlib import suppress
from datetime import time, timedelta

import pytest

from faceweb.accounts.models import Role
from faceweb.attendance import check_ins, corrections, decisions, leave, marks, self_service
from faceweb.attendance.models import Decision, Leave, Mark, Source, Status
from faceweb.backoffice.merging import merge
from faceweb.core.errors import RefusedError
from faceweb.devices.models import Room
from faceweb.galleries import memberships
from faceweb.galleries.models import Gallery
from faceweb.history.models import Sighting
from faceweb.schedule import meetings, timetable
from faceweb.schedule.models import DaysOff, Meeting
from tests.conftest import account
from tests.site.records import MINUTE, MONDAY, Clock, at_kiosk, consenting, group, moment, on_camera, slot

DAY = timedelta(days=1)
SECOND = timedelta(seconds=1)
STEPS = 45


def stored():
    """By line and day, since a meeting that leaves the timetable and comes back is another row."""
    rows = Mark.objects.values_list("meeting__slot", "meeting__day", "person", *marks.MARK_FIELDS)
    judged = Meeting.objects.not_cancelled().values_list("slot", "day", "state", "held")
    return set(rows) | set(judged)


class Site:
    """Each action returns the function that undoes it, if there is one."""

    def __init__(self, chance, clock):
        self.chance, self.clock, self.user = chance, clock, account("administrator", Role.ADMINISTRATOR)
        self.rooms = [Room.objects.create(name=name) for name in ("Hall", "Annex")]
        physics = Gallery.objects.create(name="Physics")
        workshop = Gallery.objects.create(name="Workshop", check_out=True)
        self.galleries = [physics, workshop]
        self.people = [consenting(name, physics, workshop) for name in ("Ada", "Alan", "Grace")]
        self.groups = [group(gallery, "Some", *self.people[:2]) for gallery in self.galleries]
        twice = {"last": MONDAY + DAY, "weekdays": [0, 1], "room": self.rooms[0]}
        self.slots = [
            slot(physics, starts=time(9), ends=time(10), **twice),
            slot(physics, starts=time(10), ends=time(11), **twice),
            slot(workshop, starts=time(11), ends=time(12), groups=self.groups[1:], **twice),
        ]

    def meeting(self):
        """Most often one of the nearest."""
        nearest = sorted(Meeting.objects.order_by("pk"), key=lambda each: abs(each.starts - self.clock.now))
        return self.chance.choice(nearest[:2] * 3 + nearest)

    def person(self):
        return self.chance.choice(self.people)

    def look_at_kiosk(self):
        person, place = self.person(), self.chance.choice([self.rooms[0], self.rooms[0], *self.galleries])
        offers = at_kiosk(place, person, self.clock.now).offers
        if offers and self.chance.random() < 0.5:
            door = self_service.Door(Source.KIOSK, room=place.pk if place in self.rooms else None)
            self_service.accept(door, person.pk, self.clock.now + SECOND / 2, self.chance.choice(offers), {})

    def pass_camera(self):
        if (meeting := self.meeting()).takes_staff_camera:  # It may be saved a long while after it happened.
            on_camera(meeting, self.person(), self.clock.now - self.chance.choice([0, 20]) * MINUTE)

    def appear_in_photo(self):
        check_ins.seen_in_photo(self.meeting(), [self.person().pk], self.user)

    def decide(self):
        meeting, person = self.meeting(), self.person().pk
        standing = Decision.objects.filter(meeting=meeting, person=person, withdrawn=False)
        before, status = standing.first(), self.chance.choice([*Status.values, "clear", "times"])
        if status == "clear":
            decisions.clear(meeting, [person], self.user)
        elif status == "times":
            decisions.set_times(meeting, person, decisions.Times(meeting.starts, meeting.ends), self.user, "Forgot")
        else:
            decisions.decide(meeting, [person], status, self.user)
        if before:
            return lambda: decisions.restore(before, self.user)
        return lambda: [decisions.take_back(each, self.user) for each in standing.all()]

    def grant_leave(self):
        gallery, day = self.chance.choice(self.galleries), self.meeting().day
        given = Leave(gallery=gallery, person=self.person(), first_day=day, last_day=day, reason="Ill")
        leave.grant(given)
        return lambda: leave.withdraw(given, self.user)

    def correct(self):
        if not (sightings := list(Sighting.objects.order_by("pk"))):
            return None
        sighting = self.chance.choice(sightings)
        corrections.correct(sighting, self.chance.choice([None, *self.people]), self.user)
        return lambda: corrections.correct(sighting, sighting.person, self.user)

    def change_line(self):
        index = self.chance.randrange(len(self.slots))
        before, changed = self.slots[index], copy.copy(self.slots[index])
        groups, hour = list(before.groups.all()), self.chance.randrange(9, 12)
        new_groups = self.chance.choice([[], list(before.gallery.groups.all())])
        changes = [{"starts": time(hour), "ends": time(hour + 1)}, {"room": self.chance.choice(self.rooms)}]
        for name, value in self.chance.choice([*changes, {"weekdays": self.chance.choice([[0], [1], [0, 1]])}]).items():
            setattr(changed, name, value)
        # A meeting that was held stays when its day is unticked, and a new end replaces what Finish or Reopen set.
        undoable = not before.meetings.exclude(
            closes=None, confirmed=False, day__iso_week_day__in=[day + 1 for day in before.weekdays]
        ).exists()

        def save(line, groups):
            self.slots[index] = line
            timetable.save_slot(line, groups, self.user, held_too=True)

        save(changed, new_groups)
        return (lambda: save(before, groups)) if undoable else None

    def edit_meeting(self):
        meeting, shift = self.meeting(), self.chance.choice([-30, 30]) * MINUTE
        moved = {name: getattr(meeting, name) + shift for name in ("opens", "starts", "late_after", "ends")}
        meetings.edit(meeting, moved, list(meeting.groups.all()), self.user)

    def add_days_off(self):
        day = self.meeting().day
        days = DaysOff(gallery=self.chance.choice(self.galleries), first_day=day, last_day=day, reason="Holiday")
        timetable.add_days_off(days, self.user)
        return lambda: timetable.remove_days_off(days, self.user)

    def cancel_or_restore(self):
        meeting = self.meeting()
        meetings.set_cancelled(meeting, not meeting.cancelled_by_hand, self.user)
        return lambda: meetings.set_cancelled(meeting, meeting.cancelled_by_hand, self.user)

    def finish_or_reopen(self):
        self.chance.choice([meetings.finish, meetings.close, meetings.reopen])(self.meeting(), self.user)

    def regroup(self):
        chosen, today = self.chance.choice(self.groups), self.galleries[0].today()
        before = set(chosen.memberships.on(today).values_list("person", flat=True))
        memberships.set_group_members(chosen, before ^ {self.person().pk}, today, self.user)
        return lambda: memberships.set_group_members(chosen, before, today, self.user)

    def leave_or_join(self):
        gallery, people = self.chance.choice(self.galleries), [self.person().pk]
        is_member = gallery.roster().filter(pk__in=people).exists()
        do, undo = (memberships.leave, memberships.join) if is_member else (memberships.join, memberships.leave)
        do(gallery, people, self.user)
        return lambda: undo(gallery, people, self.user)

    def change_the_past(self):
        gallery, person = self.chance.choice(self.galleries), self.person()
        if period := gallery.memberships.filter(person=person).first():
            memberships.delete_period(period, self.user)
        else:
            memberships.join(gallery, [person.pk], self.user, MONDAY)

    def action(self):
        seen = [self.look_at_kiosk] * 7 + [self.pass_camera] * 2 + [self.appear_in_photo, self.correct, self.correct]
        staff = [self.decide, self.decide, self.grant_leave, self.regroup, self.leave_or_join, self.finish_or_reopen]
        schedule = [self.change_line, self.edit_meeting, self.add_days_off, self.cancel_or_restore]
        return self.chance.choice(seen + staff + schedule)


def assert_judged(after):
    before = stored()
    marks.judge_again(Meeting.objects.values_list("pk", flat=True))
    assert stored() == before, f"Marks were left behind by {after}."
    return before


@pytest.mark.parametrize("seed", [4, 5, 7])
@pytest.mark.slow
def test_stored_marks_always_follow_from_the_facts_and_undoing_restores_them(db, time_machine, seed):
    chance, clock = random.Random(seed), Clock(time_machine)
    site = Site(chance, clock)
    clock.set(moment(8, 40))
    for _ in range(STEPS):
        clock.set(clock.now + chance.randrange(10) * MINUTE + SECOND)
        before, action, undo = stored(), site.action(), None
        with suppress(RefusedError):
            undo = action()
        assert_judged(action.__name__)
        if undo and chance.random() < 0.6:
            undo()
            assert assert_judged(f"undoing {action.__name__}") == before, f"{action.__name__} was not undone."
    clock.set(moment(13, day=MONDAY + DAY))
    assert_judged("the clock")
    for action in [site.change_the_past, site.change_the_past, site.grant_leave] * 4:
        action()
        assert_judged(action.__name__)
    merge(*site.people[:2], site.user)
    assert_judged("a merge")
