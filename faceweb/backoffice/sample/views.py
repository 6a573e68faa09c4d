from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from faceweb.accounts.access import administrator
from faceweb.backoffice.sample.making import make_sample
from faceweb.backoffice.sample.people import unused_samples
from faceweb.backoffice.terms.deletion import delete_gallery
from faceweb.core.pages import refusals_shown
from faceweb.galleries.models import Gallery


@require_POST
def load(request: HttpRequest) -> HttpResponse:
    user = administrator(request)
    with refusals_shown(request):
        return redirect(make_sample(user))
    return redirect("home")


@require_POST
def remove(request: HttpRequest) -> HttpResponse:
    user = administrator(request)
    sample = Gallery.objects.filter(is_sample=True).first()
    if sample is None:
        messages.info(request, _("There is no sample class to remove."))
        return redirect("home")
    kept = sample.past_and_present().exclude(pk__in=unused_samples(sample)).count()
    delete_gallery(sample, user)
    messages.success(request, _("The sample class is removed."))
    if kept:
        note = ngettext(
            "%(count)s person whom you added or changed is still on the site.",
            "%(count)s people whom you added or changed are still on the site.",
            kept,
        )
        messages.info(request, note % {"count": kept})
    return redirect("home")
