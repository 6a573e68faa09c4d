"""Importing a timetable: which gallery each of its courses is, which rooms are new, and then the import itself."""

import re
from collections import defaultdict
from dataclasses import astuple, dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from faceweb.accounts.models import User
from faceweb.core.errors import RefusedError
from faceweb.core.names import folded
from faceweb.devices.models import Room
from faceweb.galleries import policy
from faceweb.galleries.configuration import save_gallery
from faceweb.galleries.models import Gallery
from faceweb.schedule.importing.changes import Changes
from faceweb.schedule.importing.contents import Contents, Event, fingerprint
from faceweb.schedule.models import Meeting
from faceweb.schedule.timetable import Outcome

LEAVE_OUT, NEW = "out", "new"
MAX_COURSES = 800  # each is a field of the preview's form
MAX_NEW_ROOMS = 500
MAX_NAMES_IN_REFUSAL = 10


@dataclass(frozen=True)
class Course:
    """A table's course, or a calendar's title."""

    name: str
    events: list[Event]
    choice: str  # a gallery's number, LEAVE_OUT or NEW
    is_certain: bool
    may_be_new: bool

    @property
    def field(self) -> str:
        return f"course-{fingerprint(folded(self.name))[:16]}"


class Plan:
    """With `gallery`, all goes there or is left out. `answers` holds what was chosen in the preview, by field."""

    def __init__(
        self, contents: Contents, by: User | None, gallery: Gallery | None = None, answers: dict[str, str] | None = None
    ) -> None:
        self.contents, self.by, self.only = contents, by, gallery
        if gallery:
            gallery.check_not_archived()
        galleries = [gallery] if gallery else policy.galleries_run_by(by).filter(archived=None)
        self.galleries = {str(each.pk): each for each in galleries}
        self._site_names = set(Gallery.objects.values_list("sort_name", flat=True))
        self._words = {pk: _words(each.name) for pk, each in self.galleries.items()}
        by_course = defaultdict(list)
        for event in contents.events:
            by_course[folded(event.course)].append(event)
        if len(by_course) > MAX_COURSES:
            raise RefusedError(
                _("The file has more than %(limit)s courses or titles. Import it in parts.") % {"limit": MAX_COURSES}
            )
        self.courses = [self._course(events, len(by_course), answers or {}) for events in by_course.values()]
        self._find_rooms()

    def _course(self, events: list[Event], course_count: int, answers: dict[str, str]) -> Course:
        name, sort_name = events[0].course, folded(events[0].course)
        same = [pk for pk, gallery in self.galleries.items() if gallery.sort_name == sort_name]
        names_another_gallery = not same and sort_name in self._site_names
        if len(same) == 1 and not self.contents.is_calendar:
            return Course(name, events, same[0], is_certain=True, may_be_new=False)
        if self.only and (self.contents.is_calendar or not name or (course_count == 1 and not names_another_gallery)):
            guess = str(self.only.pk)
        elif self.contents.is_calendar:
            guess = self._named_in(name) or self._named_in(self.contents.name) or LEAVE_OUT
        else:
            guess = LEAVE_OUT
        may_be_new = bool(name) and not (self.only or self.contents.is_calendar or sort_name in self._site_names)
        course = Course(name, events, guess, is_certain=False, may_be_new=may_be_new)
        answer = answers.get(course.field, guess)
        is_allowed = answer in self.galleries or (answer == NEW and may_be_new)
        return Course(name, events, answer if is_allowed else LEAVE_OUT, is_certain=False, may_be_new=may_be_new)

    def _named_in(self, text: str) -> str | None:
        """“Physics 2 lab” names “Physics 2” and not “Physics”. “Physics and Chemistry” names neither."""
        words = _words(text)
        named = {pk: name for pk, name in self._words.items() if name.strip() and name in words}
        longest = [pk for pk, name in named.items() if not any(name in other != name for other in named.values())]
        return longest[0] if len(longest) == 1 else None

    def _find_rooms(self) -> None:
        """Rooms are the whole site's, so only an administrator's import makes them."""
        self._rooms = {room.sort_name: room for room in Room.objects.all()}
        events = [event for course in self.courses if course.choice != LEAVE_OUT for event in course.events]
        named = {each.room for event in events for each in event.occurrences if not each.cancelled}
        unknown = {folded(name): name for name in sorted(named) if folded(name) and folded(name) not in self._rooms}
        if len(unknown) > MAX_NEW_ROOMS:
            raise RefusedError(
                _("The file names more than %(limit)s new rooms. Check its locations.") % {"limit": MAX_NEW_ROOMS}
            )
        may_make = policy.is_administrator(self.by)
        self.unknown_rooms = [] if may_make else list(unknown.values())
        self.new_rooms = [Room(name=name) for name in unknown.values() if may_make]
        self._rooms |= {folded(room.name): room for room in self.new_rooms}

    @property
    def left_out(self) -> list[str]:
        return [course.name or _("rows without a course") for course in self.courses if course.choice == LEAVE_OUT]

    def _events_by_gallery(self) -> list[tuple[Gallery, list[Event]]]:
        known: dict[str, list[Event]] = defaultdict(list)
        new = []
        for course in self.courses:
            if course.choice == NEW:
                new.append((Gallery(name=course.name), course.events))
            elif course.choice != LEAVE_OUT:
                known[course.choice] += course.events
        return [(gallery, known[pk]) for pk, gallery in self.galleries.items() if pk in known] + new

    def preview(self) -> list[Changes]:
        return [Changes(gallery, events, self.contents, self._rooms) for gallery, events in self._events_by_gallery()]

    @transaction.atomic
    def carry_out(self, *, replace: bool = False) -> Outcome:
        """With `replace`, imported meetings that are still to come and are not in the file go too."""
        chosen = self._events_by_gallery()
        if not chosen:
            names = ", ".join(self.left_out[:MAX_NAMES_IN_REFUSAL])
            raise RefusedError(_("Nothing in the file is for a gallery that was found: %(names)s.") % {"names": names})
        for room in self.new_rooms:
            room.save()
        outcomes = []
        for gallery, events in chosen:
            if gallery.pk is None:
                self._create(gallery)
            gallery = Gallery.objects.select_for_update().get(pk=gallery.pk)  # Two imports must not both add a meeting.
            gallery.check_not_archived()
            list(Meeting.objects.filter(gallery=gallery).select_for_update().order_by("pk").values_list("pk"))
            outcomes.append(Changes(gallery, events, self.contents, self._rooms).make(self.by, replace=replace))
        return Outcome(*map(sum, zip(*map(astuple, outcomes), strict=True)))

    def _create(self, gallery: Gallery) -> None:
        save_gallery(gallery, self.by)
        if self.by:
            gallery.staff.add(self.by)


def _words(text: str) -> str:
    """With a space before and after each word, so that `in` finds only whole words."""
    return " ".join(["", *re.findall(r"\w+", folded(text)), ""])
