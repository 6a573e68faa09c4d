"""Emails to members under the threshold. Nobody gets a second one unless they have been absent again since."""

import logging
from collections.abc import Collection
from dataclasses import dataclass

from django.core import mail
from django.db import transaction
from django.template.loader import render_to_string

from faceweb.accounts.models import User
from faceweb.attendance.tallies import Tally
from faceweb.celery import app, send_after_commit
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.reports.models import AttendanceWarning
from faceweb.reports.selection import Selection

State = AttendanceWarning.State

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Candidate:
    person: Person
    tally: Tally
    last_warning: AttendanceWarning | None

    @property
    def is_due(self) -> bool:
        last = self.last_warning
        return bool(self.person.email) and (not last or last.state == State.FAILED or self.tally.absent > last.absences)


def candidates(gallery: Gallery) -> list[Candidate]:
    """The current members who are under the gallery's threshold."""
    if not gallery.threshold:
        return []
    selection = Selection(gallery, below=gallery.threshold, current=True)
    latest = {warning.person_id: warning for warning in gallery.warnings.order_by("pk")}
    return [Candidate(person, selection.tallies[person.pk], latest.get(person.pk)) for person in selection.people]


def compose(gallery: Gallery, candidate: Candidate, note: str, by: User) -> AttendanceWarning:
    context = {"gallery": gallery, "person": candidate.person, "tally": candidate.tally, "note": note.strip()}
    return AttendanceWarning(
        gallery=gallery,
        person=candidate.person,
        absences=candidate.tally.absent,
        subject=" ".join(f"Your attendance at {gallery.name}".split()),
        body=render_to_string("reports/warning.txt", context).strip(),
        by=by,
    )


@transaction.atomic
def queue(gallery: Gallery, people: Collection[int], note: str, by: User) -> int:
    """Hand the emails to the worker. Returns how many."""
    Gallery.objects.select_for_update().get(pk=gallery.pk)
    due = [each for each in candidates(gallery) if each.is_due and each.person.pk in people]
    gallery.warnings.filter(person__in=[each.person for each in due], state=State.FAILED).delete()
    AttendanceWarning.objects.bulk_create((compose(gallery, each, note, by) for each in due), ignore_conflicts=True)
    send_after_commit(send_queued, gallery.pk)
    return len(due)


@app.task
def send_queued(gallery: int) -> None:
    """Each is claimed before it is sent, so that none goes twice. One refused address does not stop the rest."""
    for warning in AttendanceWarning.objects.filter(gallery=gallery, state=State.QUEUED).select_related("person", "by"):
        row = AttendanceWarning.objects.filter(pk=warning.pk)
        if row.filter(state=State.QUEUED).update(state=State.SENDING):
            row.update(state=State.SENT if _send(warning) else State.FAILED)


def _send(warning: AttendanceWarning) -> bool:
    reply_to = [warning.by.email] if warning.by and warning.by.email else None
    try:
        return bool(
            mail.EmailMessage(warning.subject, warning.body, to=[warning.person.email], reply_to=reply_to).send()
        )
    except (OSError, ValueError):
        logger.warning("The mail server did not take warning %s.", warning.pk)
        return False
