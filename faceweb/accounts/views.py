from typing import Any

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, PasswordResetView
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from faceweb.accounts.first_run import setup_token
from faceweb.accounts.forms import AccountForm, ResetForm, SignInForm
from faceweb.accounts.models import AuditEntry, Role, User, audit
from faceweb.core.addresses import absolute
from faceweb.core.pages import posted


def sign_in(request: HttpRequest, user: User) -> None:
    auth.login(request, user, "django.contrib.auth.backends.ModelBackend")


def provider_name() -> str:
    """What pages call the single sign-on provider. Only the default name is ours to translate."""
    return _("single sign-on") if settings.OIDC_NAME == "single sign-on" else settings.OIDC_NAME


class SignIn(LoginView):
    form_class = SignInForm
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | {"provider": settings.OIDC_ISSUER and provider_name()}


@login_not_required
@transaction.atomic
def setup(request: HttpRequest, token: str) -> HttpResponse:
    expected = setup_token()
    if expected is None or not constant_time_compare(token, expected):
        raise Http404
    form = AccountForm(posted(request))
    if not form.is_valid():
        return render(request, "accounts/setup.html", {"form": form})
    form.instance.role = Role.ADMINISTRATOR
    user = form.save()
    audit(user, AuditEntry.Action.ROLE, f"Account {user.pk} became the first administrator.")
    sign_in(request, user)
    return redirect("home")


@login_not_required
def reset_password(request: HttpRequest) -> HttpResponseBase:
    if not settings.SENDS_EMAIL:
        return render(request, "accounts/reset_without_email.html")
    view = PasswordResetView.as_view(
        form_class=ResetForm,
        template_name="accounts/reset.html",
        subject_template_name="accounts/reset_subject.txt",
        email_template_name="accounts/reset_email.txt",
        extra_email_context={"site_address": absolute(request, "/").rstrip("/")},
    )
    return view(request)
