"""Members contest a mark or ask for leave, and staff answer."""

from datetime import date

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from faceweb.accounts.models import User
from faceweb.attendance import decisions, leave
from faceweb.attendance.models import Leave, MemberRequest, Status
from faceweb.core.errors import RefusedError
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.runtime import mail
from faceweb.schedule.models import Meeting

MAX_WAITING = 20  # of one person


def waiting_for(user: User) -> QuerySet[MemberRequest]:
    theirs = policy.galleries_run_by(user).filter(archived=None)
    return MemberRequest.objects.filter(state=MemberRequest.State.WAITING, gallery__in=theirs)


def contest(person: Person, meeting: Meeting, status: str, reason: str) -> None:
    if meeting.marks.filter(person=person, status=status).exists():
        raise RefusedError(_("That is your mark already."))
    _ask(person, meeting.gallery, reason, status, meeting=meeting, first_day=meeting.day, last_day=meeting.day)


def ask_for_leave(person: Person, gallery: Gallery, first_day: date, last_day: date, reason: str) -> None:
    _ask(person, gallery, reason, Status.EXCUSED, meeting=None, first_day=first_day, last_day=last_day)


@transaction.atomic
def _ask(person: Person, gallery: Gallery, reason: str, status: str, **about: object) -> None:
    """Asking again about the same thing replaces the request that still waits."""
    gallery.check_not_archived()
    Person.objects.select_for_update().get(pk=person.pk)
    waiting = person.member_requests.filter(state=MemberRequest.State.WAITING)
    waiting.filter(gallery=gallery, **about).delete()
    if waiting.count() >= MAX_WAITING:
        raise RefusedError(
            _("You have %(count)d requests waiting. Let the staff answer those first.") % {"count": MAX_WAITING}
        )
    person.member_requests.create(gallery=gallery, reason=reason, status=status, **about)


@transaction.atomic
def answer(pk: int, by: User, *, grant: bool, words: str) -> MemberRequest:
    request = waiting_for(by).select_for_update(of=["self"]).filter(pk=pk).first()
    if request is None:
        raise RefusedError(_("That request has been answered or taken back already."))
    if not grant and not words:
        raise RefusedError(_("Say why you decline. The member will see it."))
    if grant and request.meeting:
        decisions.decide(request.meeting, [request.person_id], request.status, by, request.reason)
    elif grant:
        days = {"first_day": request.first_day, "last_day": request.last_day}
        leave.grant(Leave(gallery=request.gallery, person=request.person, reason=request.reason, by=by, **days))
    request.state = MemberRequest.State.GRANTED if grant else MemberRequest.State.DECLINED
    request.answer, request.answered, request.by = words, timezone.now(), by
    request.save()
    if settings.SENDS_EMAIL and (person := request.person).email:
        with translation.override(person.language):
            subject = _("Your request to %(gallery)s") % {"gallery": request.gallery}
            body = render_to_string("attendance/answer.txt", {"asked": request})
        mail.compose(person.email, subject, body, about=person.uuid).save()
    return request
