from typing import Any

from axes.handlers.proxy import AxesProxyHandler
from django import forms
from django.contrib.auth import authenticate
from django.contrib.auth.forms import AuthenticationForm, PasswordResetForm, UserCreationForm
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from faceweb.accounts.emails import accounts_called
from faceweb.accounts.models import User

MAX_EMAIL_LENGTH = 254


class AccountForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username", "email"]
        labels = {"email": _("Email (optional)")}
        help_texts = {"username": "", "email": _("To sign in with, and to reset a forgotten password.")}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].widget.attrs["autofocus"] = False  # It would scroll past what must be read first.

    def clean_username(self) -> str:
        if User.objects.filter(email__iexact=self.cleaned_data["username"]).exists():
            raise forms.ValidationError(_("That is another account's email address. Choose a different user name."))
        return super().clean_username()

    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"]
        if User.objects.filter(username__iexact=email).exists():
            raise forms.ValidationError(_("That is another account's user name. Sign in with it, or leave this empty."))
        return email


class SignInForm(AuthenticationForm):
    """Turns an address into its account's user name first, so that wrong passwords count alike under both."""

    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": _(
            "No account has that name and password. If two accounts share your email, use your user name."
        ),
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].label = _("Username or email")
        self.fields["username"].widget.attrs["maxlength"] = MAX_EMAIL_LENGTH

    def clean(self) -> dict[str, Any]:
        typed, password = self.cleaned_data.get("username"), self.cleaned_data.get("password")
        if typed and password and (accounts := accounts_called(typed)):
            self.cleaned_data["username"] = self._choose(accounts, password).username
        return super().clean()

    def _choose(self, accounts: list[User], password: str) -> User:
        """If one account's user name is another's address, the password decides. A wrong one counts against both."""
        first, *others = accounts
        if not others:
            return first
        for account in accounts:
            may_try = AxesProxyHandler.is_allowed(self.request, {"username": account.username})
            if may_try and account.check_password(password):
                return account
        for account in others:
            authenticate(self.request, username=account.username, password=password)
        return first


class ResetForm(PasswordResetForm):
    def send_mail(
        self, subject_template_name: str, email_template_name: str, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> None:
        """In the account's language. If it has none yet, the asker's is the best guess."""
        with translation.override(context["user"].last_language or translation.get_language()):
            super().send_mail(subject_template_name, email_template_name, context, *args, **kwargs)
