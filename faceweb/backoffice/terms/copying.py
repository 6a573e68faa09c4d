"""A new gallery for a new term, made like an old one."""

import calendar
from dataclasses import dataclass
from datetime import date, timedelta

from django.db import transaction

from faceweb.accounts.models import AuditEntry, User, audit
from faceweb.backoffice.terms.archive import last_members
from faceweb.galleries import memberships, policy
from faceweb.galleries.configuration import save_gallery
from faceweb.galleries.models import Gallery, Group
from faceweb.schedule import timetable
from faceweb.schedule.closures import Closures
from faceweb.schedule.importing.contents import fingerprint
from faceweb.schedule.models import Meeting, Series, Slot

WEEK = timedelta(weeks=1)


@dataclass(frozen=True)
class Term:
    first_day: date
    last_day: date | None = None  # with none, it is as long as the old one

    def covers(self, day: date) -> bool:
        return self.first_day <= day <= (self.last_day or day)


@dataclass(frozen=True)
class Copy:
    gallery: Gallery
    members: int
    left_out: int  # members whom only an administrator may add


@transaction.atomic
def copy_gallery(old: Gallery, name: str, term: Term, by: User, *, with_members: bool = False) -> Copy:
    """Settings, staff, groups and the timetable. No marks, days off, kiosks or keys."""
    settings = {
        each.name: getattr(old, each.name) for each in old._meta.fields if each.editable and not each.primary_key
    }
    new = Gallery(**settings | {"name": name})
    save_gallery(new, by)
    new.staff.set(old.staff.all())
    new.assistants.set(old.assistants.all())
    groups = {group: new.groups.create(name=group.name) for group in old.groups.all()}
    _copy_timetable(old, new, term, groups, by)
    wanted = last_members(old) if with_members else set()
    people = wanted & set(policy.people_addable_by(by).values_list("pk", flat=True))
    if people:
        memberships.join(new, people, by, term.first_day)
        for former, group in groups.items():
            theirs = former.memberships.not_ended(old.archived or old.today()).values_list("person", flat=True)
            memberships.set_group_members(group, set(theirs), term.first_day, by)
    audit(by, AuditEntry.Action.GALLERY, f"Gallery {old.pk} was copied to {new.pk}, with {len(people)} members.")
    return Copy(new, len(people), len(wanted - people))


def _copy_timetable(old: Gallery, new: Gallery, term: Term, groups: dict[Group, Group], by: User) -> None:
    """It moves by whole weeks, so that a Monday's meeting stays on a Monday."""
    days = sorted(old.meetings.timetabled().filter(off_timetable=False).values_list("day", flat=True))
    if not days:
        return
    shift = _monday(term.first_day) - _monday(days[0])
    if term.first_day.weekday() >= calendar.SATURDAY and days[0] + shift < term.first_day:
        shift += WEEK  # That week is over already.
    for slot in old.slots.all():
        theirs = [groups[group] for group in slot.groups.all()]
        runs_to_the_end = slot.weekdays and slot.last_day > days[-1] - WEEK
        last_day = term.last_day if term.last_day and runs_to_the_end else slot.last_day + shift
        line = Slot(**{each.attname: getattr(slot, each.attname) for each in slot._meta.fields if not each.primary_key})
        line.gallery = new
        line.first_day = max(slot.first_day + shift, term.first_day)
        line.last_day = min(last_day, term.last_day or last_day)
        if timetable.days_of(line):
            timetable.save_slot(line, theirs, by)
    for series in old.series.all():
        _copy_series(series, new, term, shift, [groups[group] for group in series.groups.all()])


def _copy_series(old: Series, gallery: Gallery, term: Term, shift: timedelta, groups: list[Group]) -> None:
    meetings = [each for each in old.meetings.filter(off_timetable=False) if term.covers(each.day + shift)]
    if not meetings:
        return
    settings = {name: getattr(old, name) for name in ("key", "title", "opens_early", "late_after", "room")}
    series = gallery.series.create(wall_clock_zone=gallery.time_zone, **settings)
    series.groups.set(groups)
    closures, zone, copies = Closures(gallery), gallery.zone, []
    for each in meetings:
        start, end = (timetable.wall_clock(moment, zone) + shift for moment in (each.starts, each.ends))
        copies.append(
            Meeting(
                gallery=gallery,
                series=series,
                event=fingerprint("copy", old.key),  # The new term's file then replaces it by its title.
                repeat=start.date().isoformat(),
                title=each.title,
                room_id=each.room_id,
                day=start.date(),
                check_out=gallery.check_out,
                **closures.causes_on(start.date()),
                **timetable.times_between(start, end, zone, series),
            )
        )
    timetable.set_groups(Meeting.objects.bulk_create(copies), groups)


def _monday(day: date) -> date:
    return day - timedelta(days=day.weekday())
