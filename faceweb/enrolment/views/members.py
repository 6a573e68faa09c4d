"""A gallery's members: the list, and adding, moving and removing them."""

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, Min, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from faceweb.accounts.access import signed_in
from faceweb.accounts.models import User
from faceweb.core import spreadsheets
from faceweb.core.errors import RefusedError
from faceweb.core.pages import counted, numbers, page_of, posted, refusals_shown
from faceweb.enrolment import learning, roster
from faceweb.enrolment.forms import NewPersonForm
from faceweb.galleries import memberships, policy
from faceweb.galleries.access import gallery_for
from faceweb.galleries.models import Gallery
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
    shown = Person.objects.filter(pk__in=[person.pk for person in page]).order_by("sort_name", "pk")
    people = shown.annotate(
        photo_count=Count("photos", filter=Q(photos__approved=True)),
        awaiting=Count("photos", filter=Q(photos__approved=False)),
        first_photo=Min("photos"),
    )
    groups = memberships.groups_by_person(gallery)
    rows = [(person, groups[person.pk]) for person in people]
    others = policy.galleries_run_by(user).exclude(pk=gallery.pk)
    return render(request, "enrolment/members.html", context | {"page": page, "rows": rows, "other_galleries": others})


def _change_members(request: HttpRequest, gallery: Gallery, user: User) -> None:
    ticked = gallery.past_and_present().filter(pk__in=numbers(request.POST.getlist("person")))
    if not (people := list(ticked.values_list("pk", flat=True))):
        raise RefusedError("Tick the people whom you mean.")
    who = counted(len(people), "person", "people")
    if "take_back" in request.POST:
        memberships.join(gallery, people, user)
        messages.success(request, f"{who} taken back, from today. The time away does not count.")
    elif "remove" in request.POST:
        memberships.leave(gallery, people, user)
        messages.success(request, f"{who} removed. Their earlier marks stay, and you can take them back.")
    elif target := policy.galleries_run_by(user).filter(pk__in=numbers(request.POST.getlist("to"))).first():
        memberships.move(gallery, target, people, user)
        messages.success(request, f"{who} moved to {target}.")
    else:
        raise RefusedError("Choose the gallery to move them to.")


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
        learning.answer(person, signed_in(request), allowed=True)
    return redirect("enrol", person.pk)
