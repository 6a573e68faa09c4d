from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import UserChangeForm, UserCreationForm
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.accounts.access import signed_in
from faceweb.accounts.models import AuditEntry, Role, User, audit, is_only_administrator
from faceweb.backoffice.admin.base import Admin, ReadOnly
from faceweb.sso.links import disconnect
from faceweb.staff.models import ROLE_NAMES


class NewAccountForm(UserCreationForm[User]):
    role = forms.ChoiceField(label=gettext_lazy("Role"), choices=Role.choices, initial=Role.STAFF)


class AccountChangeForm(UserChangeForm[User]):
    role = forms.ChoiceField(label=gettext_lazy("Role"), choices=Role.choices)
    disconnect = forms.BooleanField(
        label=gettext_lazy("Disconnect single sign-on"),
        required=False,
        help_text=gettext_lazy(
            "For someone who has a new account at the provider. Their next sign-in there connects it afresh."
        ),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["role"] = self.instance.role

    def clean(self) -> None:
        stays = self.cleaned_data.get("role") == Role.ADMINISTRATOR and self.cleaned_data.get("is_active")
        if not stays and is_only_administrator(self.instance):
            raise forms.ValidationError(_("This is the only administrator. Make another one first."))


@admin.register(User)
class UserAdmin(Admin, auth_admin.UserAdmin[User]):
    form, add_form = AccountChangeForm, NewAccountForm
    fieldsets = [(None, {"fields": ["username", "email", "role", "is_active", "password"]})]
    add_fieldsets = [(None, {"fields": ["username", "email", "role", "password1", "password2"]})]
    list_display = ["username", "email", "role_name", "is_active", "last_login"]
    list_filter = ["is_staff", "is_active"]
    actions = None

    @admin.display(description=gettext_lazy("role"))
    def role_name(self, account: User) -> str:
        return str(ROLE_NAMES[account.role])

    def get_fieldsets(self, request: HttpRequest, obj: User | None = None) -> Any:
        connected = [(None, {"fields": ["disconnect"]})] if obj and obj.sso_links.exists() else []
        return [*super().get_fieldsets(request, obj), *connected]

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """The record of who changed a mark needs their account. Make it inactive instead."""
        return False

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.role = Role(form.cleaned_data["role"])
        obj.save()
        if form.cleaned_data.get("disconnect"):
            disconnect(obj, signed_in(request))
        if not change or {"role", "is_active"} & set(form.changed_data):
            state = obj.role if obj.is_active else "inactive"
            audit(signed_in(request), AuditEntry.Action.ROLE, f"Account {obj.pk} is now {state}.")


@admin.register(AuditEntry)
class AuditAdmin(ReadOnly):
    list_display = ["at", "action", "by", "detail"]
    list_filter = ["action"]
    list_select_related = ["by"]
    list_display_links = None
