import time
from dataclasses import asdict

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from faceweb.accounts.models import User
from faceweb.accounts.views import provider_name, sign_in
from faceweb.core.pages import refusals_shown
from faceweb.sso import links, provider
from faceweb.sso.identity import Identity

SECONDS_TO_CONNECT = 600


def _destination(request: HttpRequest) -> str:
    wanted: str = request.session.get("sso_next", "")
    is_ours = url_has_allowed_host_and_scheme(wanted, request.get_host(), require_https=request.is_secure())
    return wanted if is_ours else reverse("home")


@login_not_required
def start(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        return redirect("login")
    request.session["sso_next"] = request.GET.get("next", "")
    with refusals_shown(request):
        return provider.redirect_there(request, request.build_absolute_uri(reverse("sso_callback")))
    return redirect_to_login(_destination(request))


@login_not_required
def callback(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        return redirect("login")
    destination = _destination(request)
    with refusals_shown(request):
        identity = provider.identify(request)
        if account := links.account_of(identity):
            sign_in(request, account)
            return HttpResponseRedirect(destination)
        request.session["sso_unmatched"] = {"identity": asdict(identity), "until": time.time() + SECONDS_TO_CONNECT}
        return redirect("sso_connect")
    return redirect_to_login(destination)


@login_not_required
def connect(request: HttpRequest) -> HttpResponse:
    """Someone who matched no account can prove by its password that one is theirs."""
    unmatched = request.session.get("sso_unmatched")
    if not unmatched or unmatched["until"] < time.time():
        return redirect("home")
    identity = Identity(**unmatched["identity"])
    if request.method != "POST" or not isinstance(request.user, User):
        return render(request, "sso/connect.html", {"identity": identity, "provider": provider_name()})
    del request.session["sso_unmatched"]
    if "connect" in request.POST:
        with refusals_shown(request):
            links.connect(request.user, identity)
            messages.success(
                request, _("From now on you can sign in with %(provider)s.") % {"provider": provider_name()}
            )
    return HttpResponseRedirect(_destination(request))
