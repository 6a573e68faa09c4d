"""One person at one meeting: the mark, the facts behind it, and every change."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from faceweb.accounts.access import signed_in
from faceweb.attendance import decisions, evidence
from faceweb.attendance.forms import TimesForm
from faceweb.attendance.models import CheckIn
from faceweb.attendance.statuses import status_choices
from faceweb.attendance.views.register import set_marks
from faceweb.core.errors import RefusedError
from faceweb.core.pages import numbers, refusals_shown
from faceweb.history.access import snapshots_open_to
from faceweb.people.models import Person
from faceweb.schedule.access import meeting_for

MAX_CHECK_INS_SHOWN = 50


def mark(request: HttpRequest, pk: int, person: int) -> HttpResponse:
    meeting, user = meeting_for(request, pk), signed_in(request)
    if person not in decisions.markable(meeting):
        raise Http404
    theirs = meeting.decisions.filter(person=person).select_related("by")
    standing = theirs.filter(withdrawn=False).first()
    counted = evidence.evidence_for(meeting, [person]).counted(person)
    form = TimesForm(request.POST if "times" in request.POST else None, meeting, standing, evidence.first_seen(counted))
    if form.is_valid():
        try:
            decisions.set_times(meeting, person, form.times, user, form.cleaned_data["reason"], replace=True)
            messages.success(request, _("The times are saved."))
            return redirect(request.path)
        except RefusedError as refusal:
            form.add_error(None, str(refusal))
    elif request.method == "POST" and not form.is_bound:
        with refusals_shown(request):
            if "undo" in request.POST:
                decisions.take_back(get_object_or_404(theirs, pk__in=numbers([request.POST["undo"]])), user)
            elif "restore" in request.POST:
                decisions.restore(get_object_or_404(theirs, pk__in=numbers([request.POST["restore"]])), user)
            else:
                set_marks(request, meeting)
        return redirect(request.path)

    withdrawn = meeting.check_ins.filter(person=person, withdrawn=True)
    shown = CheckIn.objects.filter(pk__in=[each.id for each in counted]) | withdrawn
    check_ins = list(shown.select_related("sighting__camera", "tap").order_by("since")[:MAX_CHECK_INS_SHOWN])
    snapshots = snapshots_open_to(user).filter(pk__in=[each.sighting_id for each in check_ins])
    context = {
        "gallery": meeting.gallery,
        "meeting": meeting,
        "person": get_object_or_404(Person, pk=person),
        "mark": meeting.marks.filter(person=person).first(),
        "check_ins": check_ins,
        "with_snapshot": set(snapshots.values_list("pk", flat=True)),
        "decisions": theirs,
        "changes": meeting.changes.filter(person=person).select_related("by"),
        "form": form,
        "statuses": status_choices(),
    }
    return render(request, "attendance/mark.html", context)
