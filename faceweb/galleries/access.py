"""Fetching what a user may manage. What is not theirs does not exist for them."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from faceweb.accounts.access import signed_in
from faceweb.core.errors import RefusedError
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person


def gallery_for(request: HttpRequest, slug: str, *, or_assistants: bool = False) -> Gallery:
    user = signed_in(request)
    theirs = policy.galleries_marked_by(user) if or_assistants else policy.galleries_run_by(user)
    return entered(request, get_object_or_404(theirs, slug=slug))


def entered(request: HttpRequest, gallery: Gallery) -> Gallery:
    """The page's times are then shown in the gallery's time zone, wherever the viewer is."""
    if request.method == "POST":
        gallery.check_not_archived()
    timezone.activate(gallery.zone)
    return gallery


def is_assisting(request: HttpRequest, gallery: Gallery) -> bool:
    """For a page that `or_assistants` has opened."""
    user = signed_in(request)
    return not (policy.is_administrator(user) or policy.galleries_run_by(user).filter(pk=gallery.pk).exists())


def person_for(request: HttpRequest, pk: int, *, or_themselves: bool = False) -> Person:
    user = signed_in(request)
    return get_object_or_404(policy.people_open_to(user) if or_themselves else policy.people_managed_by(user), pk=pk)


def gallery_or_new(name: str) -> Gallery:
    """For commands, which act as an administrator. A new gallery is not yet saved."""
    if not 0 < len(name.strip()) <= 100:
        raise RefusedError(_("A gallery's name must have from 1 to 100 characters."))
    known = Gallery.objects.filter(name=name.strip()).first() or Gallery.objects.filter(slug=name).first()
    return known or Gallery(name=name.strip())


def gallery_named(name: str) -> Gallery:
    gallery = gallery_or_new(name)
    if gallery.pk is None:
        known = ", ".join(Gallery.objects.values_list("name", flat=True)) or "none yet"
        raise RefusedError(
            _("There is no gallery called “%(name)s”. Galleries: %(known)s.") % {"name": name, "known": known}
        )
    return gallery
