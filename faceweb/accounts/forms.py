from typing import Any

from django.contrib.auth.forms import UserCreationForm

from faceweb.accounts.models import User


class AccountForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username", "email"]
        labels = {"email": "Email (optional)"}
        help_texts = {"username": "", "email": "Used only to reset a forgotten password."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].widget.attrs["autofocus"] = False  # It would scroll past what must be read first.
