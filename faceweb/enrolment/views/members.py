"""A gallery's members: the list, and adding, moving and removing them."""

from collections.abc import Iterable

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Min, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from faceweb.accounts.access import signed_in
from faceweb.accounts.models import User
from faceweb.core import spreadsheets
from faceweb.core.errors import RefusedError
from faceweb.core.pages import numbers, page_of, posted, refusals_shown
from faceweb.enrolment import consent_wording, learning, roster
from faceweb.enrolment.forms import NewPersonForm
from faceweb.galleries import memberships, policy
from faceweb.galleries.access import gallery_for
from faceweb.galleries.models import Gallery
from faceweb.people import namesakes
from faceweb.people.models import Consent, ConsentState, Person, Photo


def members(request: HttpRequest, slug: str) -> HttpResponse:
    gallery, user = gallery_for(request, slug), signed_in(request)
    if request.method == "POST":
        with refusals_shown(request):
            _change_members(request, gallery, user)
        return redirect(request.get_full_path())
    roster, query = gallery.roster(), request.GET.get("q", "")
    former = gallery.past_and_present().exclude(pk__in=roster.values("pk"))
    context = {"gallery": gallery, "former_count": former.count()}
    if "former" in request.GET:
        # Their email addresses are no longer this gallery's to search.
        page = page_of(request, former.named(query).only("name", "code"))
        return render(request, "enrolment/former_members.html", context | {"page": page})
    awaiting = Q(pk__in=Photo.objects.filter(approved=False).values("person")) if "awaiting" in request.GET else Q()
    page = page_of(request, roster.filter(awaiting).matching(query))
    groups = memberships.groups_by_person(gallery)
    # A namesake may be on another page, or left out by the search.
    with_these_names = roster.filter(sort_name__in=[person.sort_name for person in page])
    listing = {
        "page": page,
        "rows": [(person, groups[person.pk]) for person in _with_photo_counts(page)],
        "labels": namesakes.labels(with_these_names, with_emails=True),
        "other_galleries": policy.galleries_run_by(user).filter(archived=None).exclude(pk=gallery.pk),
    }
    return render(request, "enrolment/members.html", context | listing)


def _with_photo_counts(people: Iterable[Person]) -> Iterable[Person]:
    """The three kinds of photo that a person's own page shows."""
    originals = Q(photos__approved=True, photos__learnt=False)
    return (
        Person.objects.filter(pk__in=[person.pk for person in people])
        .order_by("sort_name", "pk")
        .annotate(
            photo_count=Count("photos", filter=originals),
            learnt_count=Count("photos", filter=Q(photos__learnt=True)),
            awaiting=Count("photos", filter=Q(photos__approved=False)),
            first_photo=Min("photos", filter=originals),
        )
    )


def _change_members(request: HttpRequest, gallery: Gallery, user: User) -> None:
    """The page may be old, so each action takes only those of the ticked to whom it still applies."""
    chosen = numbers(request.POST.getlist("person"))
    ticked = set(gallery.past_and_present().filter(pk__in=chosen).values_list("pk", flat=True))
    if not ticked:
        raise RefusedError(_("Nobody was ticked, so nothing was done."))
    current = set(gallery.roster().filter(pk__in=ticked).values_list("pk", flat=True))
    if "take_back" in request.POST:
        _take_back(request, gallery, ticked - current)
        if count := len(current):
            text = ngettext("%(count)d person was already a member.", "%(count)d people were already members.", count)
            messages.info(request, text % {"count": count})
        return
    if "remove" in request.POST:
        _remove(request, gallery, current)
    elif target := policy.galleries_run_by(user).filter(pk__in=numbers(request.POST.getlist("to"))).first():
        _move(request, gallery, target, current)
    else:
        raise RefusedError(_("Choose the gallery to move them to."))
    if count := len(ticked - current):
        text = ngettext("%(count)d person had already left.", "%(count)d people had already left.", count)
        messages.info(request, text % {"count": count})


def _take_back(request: HttpRequest, gallery: Gallery, people: set[int]) -> None:
    if count := len(people):
        memberships.join(gallery, people, signed_in(request))
        text = ngettext(
            "%(count)d person taken back, from today. The time away does not count.",
            "%(count)d people taken back, from today. The time away does not count.",
            count,
        )
        messages.success(request, text % {"count": count})


def _remove(request: HttpRequest, gallery: Gallery, people: set[int]) -> None:
    if count := len(people):
        memberships.leave(gallery, people, signed_in(request))
        text = ngettext(
            "%(count)d person removed. Their earlier marks stay, and you can take them back.",
            "%(count)d people removed. Their earlier marks stay, and you can take them back.",
            count,
        )
        messages.success(request, text % {"count": count})


def _move(request: HttpRequest, gallery: Gallery, target: Gallery, people: set[int]) -> None:
    if count := len(people):
        memberships.move(gallery, target, people, signed_in(request))
        text = ngettext("%(count)d person moved to %(gallery)s.", "%(count)d people moved to %(gallery)s.", count)
        messages.success(request, text % {"count": count, "gallery": target})


def export(request: HttpRequest, slug: str, kind: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    return spreadsheets.download(f"{slug}-people", kind, roster.export_rows(gallery, signed_in(request)))


@transaction.atomic
def new_person(request: HttpRequest, slug: str) -> HttpResponse:
    gallery, form = gallery_for(request, slug), NewPersonForm(posted(request))
    if not form.is_valid():
        return render(request, "enrolment/new_person.html", {"gallery": gallery, "form": form})
    person = memberships.add_new(gallery, form.instance, signed_in(request))
    if not form.cleaned_data["consents"]:
        return redirect(person)
    person.record_consent(ConsentState.GIVEN, form.cleaned_data["wording"], signed_in(request), Consent.How.STAFF)
    if form.cleaned_data["learning"]:
        learning.answer(person, signed_in(request), allowed=True, shown=consent_wording.shown(request))
    return redirect("enrol", person.pk)
