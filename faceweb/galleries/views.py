from collections import Counter

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.db.models import RestrictedError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from faceweb.accounts.access import signed_in, staff
from faceweb.accounts.first_run import setup_token
from faceweb.core.pages import counted, numbers, posted
from faceweb.galleries import memberships, policy
from faceweb.galleries.access import gallery_for
from faceweb.galleries.configuration import save_gallery
from faceweb.galleries.forms import GroupForm, NewGalleryForm
from faceweb.galleries.models import Group


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return render(request, "galleries/welcome.html", {"needs_setup": bool(setup_token())})
    user = signed_in(request)
    galleries = policy.galleries_run_by(user)
    assisted = policy.galleries_assisted_by(user).exclude(pk__in=galleries)
    if not user.is_staff and not assisted:
        return redirect("my_record")
    members = policy.current_memberships(galleries).values_list("gallery", "person").distinct()
    sizes = Counter(gallery for gallery, _ in members)
    context = {
        "galleries": [(each, sizes[each.pk]) for each in galleries if not each.archived],
        "archived": [each for each in galleries if each.archived],
        "assisted": assisted,
    }
    return render(request, "galleries/home.html", context)


@transaction.atomic
def new_gallery(request: HttpRequest) -> HttpResponse:
    user, form = staff(request), NewGalleryForm(posted(request))
    if not form.is_valid():
        return render(request, "galleries/new.html", {"form": form})
    save_gallery(form.instance, user)
    form.instance.staff.add(user)
    return redirect(form.instance)


def groups(request: HttpRequest, slug: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    by_person, roster = memberships.groups_by_person(gallery), list(gallery.roster().values_list("pk", flat=True))
    sizes = Counter(each for person in roster for each in set(by_person[person]))
    context = {
        "gallery": gallery,
        "groups": [(each, sizes[each]) for each in gallery.groups.all()],
        "ungrouped": sum(not by_person[person] for person in roster),
    }
    return render(request, "galleries/groups.html", context)


def group(request: HttpRequest, slug: str, pk: int | None = None) -> HttpResponse:
    gallery = gallery_for(request, slug)
    found = get_object_or_404(gallery.groups, pk=pk) if pk else Group(gallery=gallery)
    if pk and "remove" in request.POST:
        return _remove_group(request, found)
    form, ticked = GroupForm(posted(request), instance=found), set(numbers(request.POST.getlist("person")))
    if form.is_valid():
        with transaction.atomic():
            memberships.set_group_members(form.save(), ticked, form.cleaned_data["since"], signed_in(request))
        messages.success(request, f"“{found}” has {counted(len(ticked), 'member')}.")
        return redirect("groups", slug)
    by_person = memberships.groups_by_person(gallery)
    rows = [
        (person, person.pk in ticked if form.is_bound else found in by_person[person.pk], by_person[person.pk])
        for person in gallery.roster()
    ]
    return render(request, "galleries/group.html", {"gallery": gallery, "form": form, "rows": rows})


def _remove_group(request: HttpRequest, found: Group) -> HttpResponse:
    try:
        found.delete()
        messages.success(request, f"“{found}” is removed.")
    except RestrictedError:
        messages.error(request, f"Meetings expect “{found}”, so it cannot be removed. You can empty it instead.")
    return redirect("groups", found.gallery.slug)
