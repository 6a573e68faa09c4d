"""What holds for any facts. Each test judges the same random meetings."""

import random
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import pytest

from faceweb.attendance.judging.facts import CheckIn, Decision, Leave, Meeting, Source, Status
from faceweb.attendance.judging.judge import judge
from tests.site.records import MINUTE, MONDAY, moment

PEOPLE = range(5)
NINE = moment(9)
DAY = timedelta(days=1)


@dataclass(frozen=True)
class Case:
    meeting: Meeting
    check_ins: list[CheckIn]
    leave: list[Leave]
    decisions: list[Decision]
    now: datetime
    neighbours: list[Meeting]
    in_doubt: bool

    def judged(self, **changes):
        return judge(**vars(self) | changes)


def random_moment(chance):
    """On a coarse grid, so that facts often coincide with each other and with a meeting's limits."""
    return NINE + chance.randrange(-60, 125, 5) * MINUTE


def random_meeting(chance, number, starts):
    return Meeting(
        id=number,
        gallery=chance.choice([1, 1, 2]) if number else 1,
        day=MONDAY,
        opens=starts - 15 * MINUTE,
        starts=starts,
        ends=starts + 60 * MINUTE,
        closes=starts + chance.choice([60, 60, 30, 100]) * MINUTE,
        expected=frozenset(chance.sample(PEOPLE, 4)),
        late_after=starts + 10 * MINUTE,
        room=1,
        check_out=chance.random() < 0.5,
        cancelled=chance.random() < 0.1,
        confirmed=chance.random() < 0.1,
    )


def random_check_in(chance, number):
    person, since = chance.choice(PEOPLE), random_moment(chance)
    if chance.random() < 0.5:
        return CheckIn(number, person, since, since, Source.KIOSK, room=chance.choice([None, 1, 2]))
    source, direction = chance.choice([("camera", ""), ("photo", ""), ("kiosk", "in"), ("kiosk", "out")])
    until = since + chance.choice([0, 20]) * MINUTE if source == "camera" else since
    return CheckIn(number, person, since, until, source, chance.choice([0, 0, 1]), tied=True, direction=direction)


def random_decision(chance, person):
    decision = Decision(person, chance.choice([*Status.values, ""]), Source.HAND, "", random_moment(chance))
    if not decision.status or chance.random() < 0.5:
        return decision
    since, until = (chance.choice([None, each]) for each in sorted([random_moment(chance), random_moment(chance)]))
    return replace(decision, since=since, until=until, breaks=chance.choice([None, 30 * MINUTE]))


def random_case(chance):
    days = [MONDAY - DAY, MONDAY, MONDAY + DAY]
    return Case(
        meeting=random_meeting(chance, 0, NINE),
        check_ins=[random_check_in(chance, number) for number in range(chance.randrange(16))],
        leave=[
            Leave(chance.choice(PEOPLE), *sorted(chance.choices(days, k=2)), reason, random_moment(chance))
            for reason in chance.sample(["Ill", "Away", "Exam"], chance.randrange(4))
        ],
        decisions=[random_decision(chance, person) for person in chance.sample(PEOPLE, chance.randrange(3))],
        now=random_moment(chance) + 60 * MINUTE,
        neighbours=[
            random_meeting(chance, number, NINE + chance.choice([-60, 0, 20, 60]) * MINUTE)
            for number in range(1, chance.randrange(1, 4))
        ],
        in_doubt=chance.random() < 0.2,
    )


@pytest.fixture(scope="module")
def cases():
    return [random_case(random.Random(seed)) for seed in range(1500)]


def test_the_order_in_which_facts_arrive_does_not_matter(cases):
    chance = random.Random(0)
    for case in cases:
        shuffled = {
            name: chance.sample(facts, len(facts)) for name, facts in vars(case).items() if isinstance(facts, list)
        }
        assert case.judged(**shuffled) == case.judged()


def test_a_decision_sets_the_status_and_loses_no_evidence(cases):
    for case in cases:
        for person, mark in case.judged(decisions=[]).marks.items():
            for status in Status.values:
                decision = Decision(person, status, Source.HAND, "", NINE)
                decided = case.judged(decisions=[decision]).marks[person]
                assert (decided.status, decided.first_seen, decided.last_seen) == (
                    status,
                    mark.first_seen,
                    mark.last_seen,
                )


def test_clearing_sets_aside_all_that_was_known_and_nothing_that_comes_later(cases):
    late = NINE + DAY
    for case in cases:
        decisions = [Decision(0, "", Source.HAND, "", late)]
        assert 0 not in case.judged(decisions=decisions).marks
        again = CheckIn(99, 0, late + MINUTE, late + MINUTE, Source.CAMERA, 0, tied=True)
        assert case.judged(decisions=decisions, check_ins=[*case.check_ins, again]).marks[0].first_seen == again.since


def test_hours_are_never_negative_nor_longer_than_the_stay_and_no_time_is_guessed(cases):
    for case in cases:
        for person, mark in case.judged().marks.items():
            theirs = [each for each in case.check_ins + case.decisions if each.person == person]
            assert {mark.first_seen, mark.last_seen} <= {
                None,
                *(at for each in theirs for at in (each.since, each.until)),
            }
            if mark.worked is not None:
                assert timedelta() <= mark.worked <= mark.last_seen - mark.first_seen


def test_without_a_check_out_there_are_no_hours_and_the_mark_is_flagged(cases):
    for case in cases:
        check_ins = [each for each in case.check_ins if each.direction != "out"]
        register = case.judged(meeting=replace(case.meeting, check_out=True), check_ins=check_ins, decisions=[])
        for mark in (each for each in register.marks.values() if each.first_seen):
            assert (mark.worked, mark.incomplete, mark.left) == (timedelta(), True, False)


def test_only_the_expected_are_absent_and_only_from_a_meeting_that_was_held_and_is_over(cases):
    for case in cases:
        register, meeting = case.judged(decisions=[]), case.meeting
        absent = {person for person, mark in register.marks.items() if mark.status == "absent"}
        was_held = meeting.confirmed or any(mark.status in ("present", "late") for mark in register.marks.values())
        is_certain = meeting.confirmed or not case.in_doubt
        if was_held and is_certain and case.now >= meeting.closes and not meeting.cancelled:
            assert absent <= meeting.expected <= register.marks.keys()
        else:
            assert not absent


def test_leave_changes_the_mark_of_nobody_who_came(cases):
    for case in cases:
        with_leave = case.judged().marks
        for person, mark in case.judged(leave=[]).marks.items():
            assert with_leave[person] == mark or (mark.status, with_leave[person].status) == ("absent", "excused")


def test_while_a_meeting_is_open_each_person_can_be_judged_alone(cases):
    for case in cases:
        everyone = case.judged(now=NINE).marks
        for person in PEOPLE:
            theirs = {
                name: [each for each in vars(case)[name] if each.person == person]
                for name in ("check_ins", "leave", "decisions")
            }
            assert case.judged(now=NINE, **theirs).marks.get(person) == everyone.get(person)


def test_a_later_check_in_at_any_meeting_takes_nobodys_presence_away(cases):
    late = NINE + DAY
    for case in cases:
        came = {person for person, mark in case.judged(decisions=[]).marks.items() if mark.first_seen}
        for meeting in case.neighbours:
            later = [CheckIn(99 + person, person, late, late, Source.PHOTO, meeting.id, tied=True) for person in PEOPLE]
            marks = case.judged(decisions=[], check_ins=case.check_ins + later).marks
            assert came == {person for person, mark in marks.items() if mark.first_seen}
