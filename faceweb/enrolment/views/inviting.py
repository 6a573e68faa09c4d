"""Staff's pages for invitations: one for a gallery, and one for all the galleries that they run."""

from collections import Counter

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from faceweb.accounts.access import signed_in, staff
from faceweb.core.addresses import absolute
from faceweb.core.pages import numbers
from faceweb.enrolment.forms import InvitationForm
from faceweb.enrolment.invitations import sending
from faceweb.enrolment.invitations.progress import Stage, progress_of
from faceweb.galleries import policy
from faceweb.galleries.access import gallery_for
from faceweb.galleries.models import Gallery
from faceweb.people import namesakes
from faceweb.people.models import Person


def invite(request: HttpRequest, slug: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    return _invitations(request, gallery.roster(), gallery)


def everywhere(request: HttpRequest) -> HttpResponse:
    members = policy.current_memberships(policy.galleries_run_by(staff(request)).filter(archived=None))
    return _invitations(request, Person.objects.filter(pk__in=members.values("person")), None)


def _invitations(request: HttpRequest, people: QuerySet[Person], gallery: Gallery | None) -> HttpResponse:
    site = absolute(request, "/")
    context = {"gallery": gallery, "home_link": site}
    if request.method == "POST":
        if links := _carry_out(request, people, site):
            return render(request, "enrolment/invited.html", context | {"links": links.items()})
        return redirect(request.path)
    everyone, chosen = progress_of(people, signed_in(request)), request.GET.get("show")
    counts = Counter(each.stage for each in everyone)
    rows = [each for each in everyone if each.stage == chosen or chosen not in Stage.values]
    listing = {
        "total": len(everyone),
        "stages": [(stage, counts[stage]) for stage in Stage if counts[stage] or stage != Stage.SENDING],
        "chosen": chosen if chosen in Stage.values else "",
        "rows": rows,
        "labels": namesakes.labels(each.person for each in everyone),
        "being_sent": counts[Stage.SENDING],
        "due_a_reminder": sum(each.is_due_a_reminder for each in everyone),
        "form": InvitationForm(),
    }
    return render(request, "enrolment/invite.html", context | listing)


def _carry_out(request: HttpRequest, people: QuerySet[Person], site: str) -> dict[Person, str]:
    """Returns the links to show."""
    user, form = signed_in(request), InvitationForm(request.POST)
    ticked = people.filter(pk__in=numbers(request.POST.getlist("person")))
    if "remind" in request.POST:
        _report_reminders(request, sending.remind(people, user, site))
    elif not ticked.exists():
        messages.warning(request, _("Nobody was ticked, so nothing was done."))
    elif "revoke" in request.POST:
        _report_revoked(request, sending.revoke(ticked, user))
    elif not form.is_valid():
        messages.error(request, _("Choose one of the languages in the list. Nothing was sent."))
    else:
        language = form.cleaned_data["language"]
        sent = sending.invite(ticked, user, site, to_copy="copy" in request.POST, language=language)
        _report_invitations(request, sent)
        return sent.links
    return {}


def _report_reminders(request: HttpRequest, count: int) -> None:
    if count:
        text = ngettext(
            "%(count)d reminder is waiting to be emailed.", "%(count)d reminders are waiting to be emailed.", count
        )
        messages.success(request, text % {"count": count})
    else:
        messages.info(request, _("Nobody is due a reminder."))


def _report_revoked(request: HttpRequest, count: int) -> None:
    if count:
        text = ngettext("Links revoked for %(count)d person.", "Links revoked for %(count)d people.", count)
        messages.success(request, text % {"count": count})
    else:
        messages.warning(request, _("They have no links that you can revoke."))


def _report_invitations(request: HttpRequest, sent: sending.Sent) -> None:
    if count := sent.emailed:
        text = ngettext(
            "%(count)d invitation is waiting to be emailed. You can leave this page.",
            "%(count)d invitations are waiting to be emailed. You can leave this page.",
            count,
        )
        messages.success(request, text % {"count": count})
    if count := sent.just_invited:
        text = ngettext(
            "%(count)d person has just been invited, and gets no second email.",
            "%(count)d people have just been invited, and get no second email.",
            count,
        )
        messages.info(request, text % {"count": count})
    if count := sent.not_allowed:
        text = ngettext(
            "No link was made for %(count)d person shared with other staff. Ask an administrator.",
            "No link was made for %(count)d people shared with other staff. Ask an administrator.",
            count,
        )
        messages.warning(request, text % {"count": count})
