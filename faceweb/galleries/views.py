from collections import Counter

from django.contrib import messages
from django.db import transaction
from django.db.models import RestrictedError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from faceweb.accounts.access import signed_in, staff
from faceweb.core.pages import numbers, posted
from faceweb.galleries import memberships
from faceweb.galleries.access import gallery_for
from faceweb.galleries.configuration import save_gallery
from faceweb.galleries.forms import GroupForm, NewGalleryForm
from faceweb.galleries.models import Group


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
        size = gallery.roster().filter(pk__in=ticked).count()
        messages.success(
            request,
            ngettext("“%(group)s” has %(count)s member.", "“%(group)s” has %(count)s members.", size)
            % {"count": size, "group": found},
        )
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
        messages.success(request, _("“%(name)s” is removed.") % {"name": found})
    except RestrictedError:
        messages.error(
            request,
            _("Meetings expect “%(name)s”, so it cannot be removed. You can empty it instead.") % {"name": found},
        )
    return redirect("groups", found.gallery.slug)
