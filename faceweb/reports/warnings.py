"""Emails to members under the threshold. Nobody gets a second one unless they have been absent again since."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db import transaction
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext as _

from faceweb.accounts.models import User
from faceweb.attendance.tallies import Tally
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.reports.models import AttendanceWarning
from faceweb.reports.selection import Selection
from faceweb.runtime import mail
from faceweb.runtime.models import Email


@dataclass(frozen=True)
class Candidate:
    person: Person
    tally: Tally
    last_warning: AttendanceWarning | None

    @property
    def is_due(self) -> bool:
        last = self.last_warning
        is_news = not last or last.email.state == Email.State.FAILED or self.tally.absent > last.absences
        return bool(self.person.email) and is_news


def candidates(gallery: Gallery) -> list[Candidate]:
    """The current members who are under the gallery's threshold."""
    if not gallery.threshold:
        return []
    selection = Selection(gallery, below=gallery.threshold, current=True)
    latest = {warning.person_id: warning for warning in gallery.warnings.select_related("email").order_by("pk")}
    return [Candidate(person, selection.tallies[person.pk], latest.get(person.pk)) for person in selection.people]


def compose(gallery: Gallery, candidate: Candidate, note: str, by: User) -> AttendanceWarning:
    person = candidate.person
    context = {"gallery": gallery, "person": person, "tally": candidate.tally, "note": note.strip()}
    with translation.override(person.language):
        subject = _("Your attendance at %(gallery)s") % {"gallery": gallery}
        body = render_to_string("reports/warning.txt", context)
    email = mail.compose(person.email, subject, body, about=person.uuid, reply_to=by.email)
    return AttendanceWarning(gallery=gallery, person=person, absences=candidate.tally.absent, email=email, by=by)


@transaction.atomic
def queue(gallery: Gallery, people: Collection[int], note: str, by: User) -> int:
    """Returns how many emails will go."""
    Gallery.objects.select_for_update().get(pk=gallery.pk)
    due = [compose(gallery, each, note, by) for each in candidates(gallery) if each.is_due and each.person.pk in people]
    gallery.warnings.filter(person__in=[each.person for each in due], email__state=Email.State.FAILED).delete()
    Email.objects.bulk_create(each.email for each in due)
    return len(AttendanceWarning.objects.bulk_create(due))
