"""Staff's pages for invitations: one for a gallery, and one for all the galleries that they run."""

from collections import Counter

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from faceweb.accounts.access import signed_in, staff
from faceweb.core.addresses import absolute
from faceweb.core.pages import counted, numbers
from faceweb.enrolment.invitations import sending
from faceweb.enrolment.invitations.progress import Stage, progress_of
from faceweb.galleries import policy
from faceweb.galleries.access import gallery_for
from faceweb.galleries.models import Gallery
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
        if links := _act(request, people, site):
            return render(request, "enrolment/invited.html", context | {"links": links.items()})
        return redirect(request.path)
    everyone, chosen = progress_of(people, signed_in(request)), request.GET.get("show")
    counts = Counter(each.stage for each in everyone)
    listing = {
        "total": len(everyone),
        "stages": [(stage, counts[stage]) for stage in Stage],
        "chosen": chosen if chosen in Stage.values else "",
        "rows": [each for each in everyone if each.stage == chosen or chosen not in Stage.values],
        "being_sent": sum(each.is_being_sent for each in everyone),
        "due_a_reminder": sum(each.is_due_a_reminder for each in everyone),
    }
    return render(request, "enrolment/invite.html", context | listing)


def _act(request: HttpRequest, people: QuerySet[Person], site: str) -> dict[Person, str]:
    """Returns the links to show."""
    user, ticked = signed_in(request), people.filter(pk__in=numbers(request.POST.getlist("person")))
    if "remind" in request.POST:
        count = sending.remind(people, user, site)
        messages.info(request, f"Sending {counted(count, 'reminder')}." if count else "Nobody is due a reminder.")
    elif not ticked.exists():
        messages.warning(request, "Nobody was ticked, so nothing was done.")
    elif "revoke" in request.POST:
        if count := sending.revoke(ticked, user):
            messages.success(request, f"Links revoked for {counted(count, 'person', 'people')}.")
        else:
            messages.warning(request, "They have no links that you can revoke.")
    else:
        sent = sending.invite(ticked, user, site, to_copy="copy" in request.POST)
        _report(request, sent)
        return sent.links
    return {}


def _report(request: HttpRequest, sent: sending.Sent) -> None:
    if sent.emailed:
        messages.success(request, f"Sending {counted(sent.emailed, 'invitation')} by email. You can leave this page.")
    if sent.just_invited:
        who = counted(sent.just_invited, "person", "people")
        messages.info(request, f"No second email goes to {who} who had just been invited.")
    if sent.out_of_reach:
        who = counted(sent.out_of_reach, "person", "people")
        messages.warning(request, f"No link was made for {who} shared with other staff. Ask an administrator.")
