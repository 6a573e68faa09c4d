"""Choosing the language of one kiosk."""

from django.conf import settings
from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from faceweb.accounts.access import signed_in
from faceweb.devices.models import Key
from faceweb.galleries import policy


@require_POST
def choose(request: HttpRequest, pk: int) -> HttpResponse:
    """For whoever could revoke it: its gallery's staff, or an administrator."""
    user = signed_in(request)
    theirs = Q() if user.is_superuser else Q(gallery__in=policy.galleries_run_by(user))
    key = get_object_or_404(Key, theirs, pk=pk, scope=Key.Scope.KIOSK, revoked=None)
    language = request.POST.get("language", "")
    if name := dict(settings.LANGUAGES).get(language):
        Key.objects.filter(pk=pk).update(chosen_language=language)
        done = _("The language of “%(kiosk)s” is now %(language)s. Its screen changes within a minute.")
        messages.success(request, done % {"kiosk": key.name, "language": name})
    else:
        messages.error(request, _("Choose one of the languages in the list."))
    return redirect("devices", key.gallery.slug) if key.gallery else redirect("room_devices", key.room_id)
