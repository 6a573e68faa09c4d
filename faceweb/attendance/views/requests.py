"""Members ask, and staff answer from one list."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from faceweb.accounts.access import signed_in, staff
from faceweb.attendance import member_requests
from faceweb.attendance.forms import AnswerForm, AskLeaveForm, ContestForm
from faceweb.attendance.models import Mark, MemberRequest
from faceweb.core.errors import RefusedError
from faceweb.core.pages import page_of, posted, refusals_shown
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery
from faceweb.galleries.namesakes import namesakes_of
from faceweb.people.models import Person

SENT = gettext_lazy("Your request is sent. The answer will appear here.")


def contest(request: HttpRequest, pk: int) -> HttpResponse:
    theirs = Mark.objects.filter(person__user=signed_in(request)).select_related("meeting__gallery", "person")
    mark, form = get_object_or_404(theirs, meeting=pk), ContestForm(posted(request))
    timezone.activate(mark.meeting.gallery.zone)
    if form.is_valid():
        try:
            member_requests.contest(mark.person, mark.meeting, **form.cleaned_data)
            messages.success(request, SENT)
            return redirect("my_record")
        except RefusedError as refusal:
            form.add_error(None, str(refusal))
    return render(request, "attendance/contest.html", {"mark": mark, "form": form})


def ask_for_leave(request: HttpRequest) -> HttpResponse:
    person = get_object_or_404(Person, user=signed_in(request))
    current = policy.current_memberships(Gallery.objects.filter(archived=None)).filter(person=person)
    form = AskLeaveForm(posted(request), Gallery.objects.filter(pk__in=current.values("gallery")))
    if form.is_valid():
        asked = {name: form.cleaned_data[name] for name in ("first_day", "last_day", "reason")}
        try:
            with transaction.atomic():
                for gallery in form.cleaned_data["galleries"]:
                    member_requests.ask_for_leave(person, gallery, **asked)
            messages.success(request, SENT)
            return redirect("my_record")
        except RefusedError as refusal:
            form.add_error(None, str(refusal))
    return render(request, "attendance/ask_for_leave.html", {"form": form})


@require_POST
def take_back(request: HttpRequest, pk: int) -> HttpResponse:
    own = get_object_or_404(MemberRequest, pk=pk, person__user=signed_in(request))
    if MemberRequest.objects.filter(pk=own.pk, state=MemberRequest.State.WAITING).delete()[0]:
        messages.success(request, _("Your request is taken back."))
    else:
        messages.info(request, _("The staff have answered it already."))
    return redirect("my_record")


def waiting(request: HttpRequest) -> HttpResponse:
    user, form = staff(request), AnswerForm(posted(request))
    if form.is_bound:
        with refusals_shown(request):
            if not form.is_valid():
                raise RefusedError(_("Keep your answer under 200 characters."))
            pk, words = form.cleaned_data["request"], form.cleaned_data["words"]
            answered = member_requests.answer(pk, user, grant="grant" in request.POST, words=words)
            if answered.state == MemberRequest.State.GRANTED:
                messages.success(request, _("The request of %(name)s is granted.") % {"name": answered.person})
            else:
                messages.success(request, _("The request of %(name)s is declined.") % {"name": answered.person})
        return redirect(request.get_full_path())
    page = page_of(request, member_requests.waiting_for(user).select_related("person", "gallery", "meeting").reverse())
    marks = Mark.objects.filter(
        meeting__in=[each.meeting_id for each in page], person__in=[each.person_id for each in page]
    )
    by_place = {(mark.meeting_id, mark.person_id): mark for mark in marks}
    rows = [(each, by_place.get((each.meeting_id or 0, each.person_id))) for each in page]
    context = {"page": page, "rows": rows, "namesakes": namesakes_of((each.person for each in page), user)}
    return render(request, "attendance/requests.html", context)
