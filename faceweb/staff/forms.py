from typing import Any

from django import forms
from django.contrib.auth import authenticate
from django.db.models import Q
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.accounts.forms import MAX_EMAIL_LENGTH, AccountForm
from faceweb.accounts.models import Role, User
from faceweb.galleries.models import Gallery
from faceweb.staff import lists
from faceweb.staff.invitations import Invitee, may_be_shared
from faceweb.staff.models import StaffRole
from faceweb.staff.roles import Access

MAX_LIST_CHARACTERS = 100_000


class GalleriesField(forms.ModelMultipleChoiceField[Gallery]):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, **options: Any) -> None:
        super().__init__(Gallery.objects.filter(archived=None), required=False, **options)


class RoleForm(forms.Form):
    role = forms.ChoiceField(label=gettext_lazy("Role"), choices=StaffRole.choices)
    galleries = GalleriesField(label=gettext_lazy("Galleries"))

    def clean(self) -> None:
        if self.cleaned_data.get("role") == StaffRole.ASSISTANT and not self.cleaned_data.get("galleries"):
            self.add_error("galleries", lists.NEEDS_GALLERY)


class InviteOneForm(RoleForm):
    email = forms.EmailField(label=gettext_lazy("Email"), max_length=MAX_EMAIL_LENGTH)
    field_order = ["email"]

    def invitees(self) -> list[Invitee]:
        data = self.cleaned_data
        return [Invitee(data["email"], StaffRole(data["role"]), frozenset(data["galleries"]))]


class InviteManyForm(forms.Form):
    lines = forms.CharField(
        label=gettext_lazy("One person on each line"),
        max_length=MAX_LIST_CHARACTERS,
        strip=False,  # Errors name lines by their number.
        widget=forms.Textarea(
            {
                "rows": 6,
                "autocapitalize": "none",
                "spellcheck": "false",
                "placeholder": "lecturer@example.org, Physics, Optics\ntutor@example.org, assistant, Physics",
            }
        ),
        help_text=gettext_lazy(
            "Their email, then their galleries, with commas between. You can also paste from a spreadsheet."
        ),
    )
    usual_role = forms.ChoiceField(
        label=gettext_lazy("Invite them as"),
        choices=StaffRole.choices,
        help_text=gettext_lazy("For an exception, put staff, assistant or administrator after the email."),
    )

    def clean(self) -> None:
        if not self.errors:
            self._invitees = lists.read(self.cleaned_data["lines"], StaffRole(self.cleaned_data["usual_role"]))

    def invitees(self) -> list[Invitee]:
        return self._invitees


class AccessForm(RoleForm):
    role = forms.ChoiceField(
        label=gettext_lazy("Role"),
        choices=[*StaffRole.choices, (Role.MEMBER.value, gettext_lazy("None: at most their own record"))],
    )
    also_assists = GalleriesField(label=gettext_lazy("Also an assistant in"))
    draws_on_site = forms.BooleanField(
        label=gettext_lazy("May add any of the site's people"),
        required=False,
        help_text=gettext_lazy(
            "For staff whose students take other courses. Without it, an administrator approves each such list."
        ),
    )
    is_active = forms.BooleanField(label=gettext_lazy("May sign in"), required=False)

    def __init__(self, data: Any, account: User) -> None:
        access = Access.of(account)
        initial = {
            "role": access.title,
            "galleries": list(access.runs if account.is_staff else access.assists),
            "also_assists": list(access.assists),
            "draws_on_site": access.draws_on_site,
            "is_active": access.is_active,
        }
        super().__init__(data, initial=initial)
        theirs = [gallery.pk for gallery in access.runs | access.assists]
        for field in self.fields.values():
            if isinstance(field, GalleriesField):
                field.queryset = Gallery.objects.filter(Q(archived=None) | Q(pk__in=theirs))
        if not account.is_staff:
            del self.fields["also_assists"]

    def access(self) -> Access:
        data, nowhere = self.cleaned_data, frozenset[Gallery]()
        galleries, also = frozenset(data["galleries"]), frozenset(data.get("also_assists", ()))
        if data["role"] in (Role.STAFF, Role.ADMINISTRATOR):
            return Access(Role(data["role"]), galleries, also - galleries, data["draws_on_site"], data["is_active"])
        assists = galleries | also if data["role"] == StaffRole.ASSISTANT else nowhere
        return Access(Role.MEMBER, nowhere, assists, draws_on_site=False, is_active=data["is_active"])


class AcceptForm(forms.Form):
    """Accepting with the account that is signed in."""

    password = forms.CharField(label=gettext_lazy("This account's password"), strip=False, widget=forms.PasswordInput)

    def __init__(self, request: HttpRequest, account: User) -> None:
        super().__init__(request.POST if "accept" in request.POST else None)
        self._request, self._account = request, account
        if not may_be_shared(account):
            del self.fields["password"]

    def clean_password(self) -> None:
        if not authenticate(self._request, username=self._account.username, password=self.cleaned_data["password"]):
            raise forms.ValidationError(_("That is not its password. If you never chose one, use another account."))


class JoinForm(AccountForm):
    """The address is the invitation's, so that it can be trusted."""

    class Meta(AccountForm.Meta):
        fields = ["username"]
