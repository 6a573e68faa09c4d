"""What a file changes in one gallery: worked out for the preview, and made once that is confirmed."""

import copy
from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from django.utils import timezone
from django.utils.translation import gettext as _

from faceweb.accounts.models import User
from faceweb.core.errors import RefusedError
from faceweb.core.names import folded
from faceweb.devices.models import Room
from faceweb.galleries.models import Gallery, Group
from faceweb.schedule import timetable
from faceweb.schedule.closures import Closures
from faceweb.schedule.importing import matching
from faceweb.schedule.importing.contents import Contents, Event
from faceweb.schedule.importing.matching import Wanted
from faceweb.schedule.models import Meeting, MeetingGroup, Series
from faceweb.schedule.signals import announce

MAX_MEETINGS_PER_GALLERY = 3000
MAX_EXAMPLES = 7


@dataclass(frozen=True)
class Line:
    """A series, as the preview shows it."""

    title: str
    meetings: list[Meeting]
    rooms: list[str]
    groups: list[str]

    @property
    def first_day(self) -> date:
        return self.meetings[0].day

    @property
    def last_day(self) -> date:
        return self.meetings[-1].day

    @property
    def examples(self) -> list[Meeting]:
        """One meeting for each of its usual times in the week."""
        zone = self.meetings[0].gallery.zone
        by_time = defaultdict(list)
        for each in self.meetings:
            by_time[each.day.weekday(), each.starts.astimezone(zone).time(), each.ends - each.starts].append(each)
        usual = sorted(by_time, key=lambda time: -len(by_time[time]))[:MAX_EXAMPLES]
        return [by_time[time][0] for time in sorted(usual)]


class Changes:
    """It saves nothing until `make`. Rooms and groups that are still to be made are given unsaved."""

    def __init__(self, gallery: Gallery, events: list[Event], contents: Contents, rooms: dict[str, Room]) -> None:
        if sum(len(event.occurrences) for event in events) > MAX_MEETINGS_PER_GALLERY:
            raise RefusedError(
                _("The file has more than %(limit)s meetings for “%(gallery)s”.")
                % {"limit": f"{MAX_MEETINGS_PER_GALLERY:,}", "gallery": gallery}
            )
        self.gallery, self._rooms, self._closures = gallery, rooms, Closures(gallery)
        self._series = {each.key: each for each in Series.objects.filter(gallery=gallery.pk).prefetch_related("groups")}
        self._groups = {each.sort_name: each for each in Group.objects.filter(gallery=gallery.pk)}
        self._expected: dict[str, list[Group]] = {}
        existing = list(gallery.meetings.exclude(late_after=None).select_related("series")) if gallery.pk else []
        self._expected_before: defaultdict[int, frozenset[str]] = defaultdict(frozenset)  # by meeting
        named = MeetingGroup.objects.filter(meeting__gallery=gallery.pk)
        for meeting, name in named.values_list("meeting", "group__sort_name"):
            self._expected_before[meeting] |= {name}
        imported = [each for each in existing if each.event]
        self._prepare_series(events, imported)
        wanted = self._wanted(events)
        left_over = [each for each in matching.match(wanted, imported, contents) if not each.off_timetable]
        self._live = [each for each in wanted if not each.cancelled]

        to_remove = matching.dropped(left_over, wanted, events, contents)
        now, gone = timezone.now(), set(to_remove)
        self.not_in_file = [each for each in left_over if each not in gone and each.starts > now and not each.held]
        to_remove += [each.existing for each in wanted if each.cancelled and each.existing]
        self.removed = [each for each in to_remove if not each.held and not each.off_timetable]
        self.kept = sum(each.held for each in to_remove)

        typed = {
            (each.starts, self._expected_before[each.pk])
            for each in existing
            if not each.event and not each.off_timetable
        }
        new = [each for each in self._live if not each.existing]
        self.added = [each for each in new if (each.meeting.starts, self._group_names(each)) not in typed]
        self.typed_already = len(new) - len(self.added)
        self.changed: list[Wanted] = []
        for each in self._live:
            if each.existing:
                self._compare(each, each.existing)

    def _prepare_series(self, events: list[Event], imported: list[Meeting]) -> None:
        """An event that was renamed keeps what staff set for its series."""
        former = {each.event: self._series[each.series.key] for each in imported if each.series}
        for event in events:
            key = event.series_key
            earlier = self._series.get(key) or former.get(event.id)
            if key not in self._series:
                settings = {
                    name: getattr(earlier, name) for name in ("opens_early", "late_after", "room_id") if earlier
                }
                self._series[key] = Series(gallery=self.gallery, key=key, **settings)
            self._series[key].title = event.title
            if event.occurrences:
                self._series[key].wall_clock_zone = "" if event.occurrences[0].start.tzinfo else self.gallery.time_zone
            named = {folded(name): name for name in event.groups}
            for sort_name, name in named.items():
                self._groups.setdefault(sort_name, Group(gallery=self.gallery, name=name, sort_name=sort_name))
            chosen = list(earlier.groups.all()) if earlier and earlier.pk else []
            self._expected.setdefault(key, [self._groups[name] for name in named] or chosen)

    def _wanted(self, events: list[Event]) -> list[Wanted]:
        wanted = {}
        for event in events:
            series = self._series[event.series_key]
            rooms = {name: folded(name) for name in {each.room for each in event.occurrences}}
            for each in event.occurrences:
                times = timetable.times_between(each.start, each.end, self.gallery.zone, series)
                room, day = self._rooms.get(rooms[each.room]), times["starts"].astimezone(self.gallery.zone).date()
                meeting = Meeting(
                    gallery=self.gallery,
                    series=series,
                    event=event.id,
                    repeat=each.repeat,
                    title=each.title,
                    day=day,
                    room_id=room.pk if room else series.room_id,
                    check_out=self.gallery.check_out,
                    **self._closures.causes_on(day),
                    **times,
                )
                duplicate_key = (series.key, meeting.starts, rooms[each.room], each.cancelled)
                wanted[duplicate_key] = Wanted(event, meeting, each.room, each.cancelled)
        return sorted(wanted.values(), key=lambda each: (each.cancelled, each.meeting.starts))

    def _group_names(self, wanted: Wanted) -> frozenset[str]:
        return frozenset(group.sort_name for group in self._expected[wanted.event.series_key])

    def _compare(self, wanted: Wanted, existing: Meeting) -> None:
        names = ("title", "room_id", "day", "opens", "starts", "late_after", "ends")
        details = {name: getattr(wanted.meeting, name) for name in names}
        room = self._rooms.get(folded(wanted.room))
        is_same = timetable.has_details(existing, details) and not (room and room.pk is None)
        if is_same and self._expected_before[existing.pk] == self._group_names(wanted) and not existing.off_timetable:
            return
        if not existing.off_timetable and (existing.edited or existing.is_history):
            self.kept += 1
            return
        if existing.day != wanted.meeting.day:
            details |= self._closures.causes_on(wanted.meeting.day)
        wanted.changes = {"off_timetable": False} | ({} if existing.edited else details)
        self.changed.append(wanted)

    @property
    def outcome(self) -> timetable.Outcome:
        return timetable.Outcome(len(self.added), len(self.changed), len(self.removed), self.kept)

    @property
    def new_groups(self) -> list[Group]:
        return [group for group in self._groups.values() if group.pk is None]

    @property
    def on_days_off(self) -> int:
        return sum(each.meeting.cancelled for each in self.added)

    @property
    def titles_not_in_file(self) -> list[str]:
        return sorted({meeting.title for meeting in self.not_in_file})

    @property
    def lines(self) -> list[Line]:
        by_series = defaultdict(list)
        for each in self._live:
            by_series[each.event.series_key].append(each)
        return [
            Line(
                self._series[key].title,
                [each.meeting for each in wanted],
                sorted({each.room for each in wanted} - {""}),
                [group.name for group in self._expected[key]],
            )
            for key, wanted in by_series.items()
        ]

    def make(self, by: User | None, *, replace: bool = False) -> timetable.Outcome:
        """The gallery and the rooms must have been saved before this was worked out."""
        for group in self.new_groups:
            group.save()
        for key, groups in self._expected.items():
            self._series[key].save()
            self._series[key].groups.set(groups)
        before, regrouped = [], defaultdict(list)
        for each in self._live:
            origin = {"series": each.meeting.series, "event": each.meeting.event, "repeat": each.meeting.repeat}
            if each.existing and (each.changes or not timetable.has_details(each.existing, origin)):
                if each.changes:
                    before += [copy.copy(each.existing), each.existing]
                timetable.change_meeting(each.existing, origin | each.changes)
        added = Meeting.objects.bulk_create(each.meeting for each in self.added)
        for each in self.added + self.changed:
            if not (meeting := each.existing or each.meeting).edited:
                regrouped[each.event.series_key].append(meeting)
        for key, meetings in regrouped.items():
            timetable.set_groups(meetings, self._expected[key])
        removed = timetable.take_off_timetable(self.removed + (self.not_in_file if replace else []))
        self.gallery.series.filter(meetings=None).delete()
        # With no check-in to claim, new meetings in the past can wait for the scheduler to close them.
        can_claim = self.gallery.check_ins.filter(tied=False).exists()
        to_judge = added if can_claim else [each for each in added if not each.has_started]
        announce([*before, *to_judge, *removed], by, timetable.TIMETABLE_CHANGED)
        return timetable.Outcome(len(added), len(self.changed), len(removed), self.kept)
