"""Editing the days of a membership, in its own list or on a person's page."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from faceweb.accounts.access import signed_in
from faceweb.accounts.models import User
from faceweb.backoffice.admin.base import GalleryFilter, OfTheirGalleries
from faceweb.core.errors import RefusedError
from faceweb.core.names import folded
from faceweb.galleries import memberships, policy
from faceweb.galleries.models import Membership
from faceweb.people.models import Person


def form_for(user: User) -> type[forms.ModelForm[Membership]]:
    class MembershipForm(forms.ModelForm[Membership]):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs)
            if self.instance.pk and "gallery" in self.fields:  # Changing it would rewrite the past.
                self.fields["gallery"].disabled = True

        def clean(self) -> None:
            super().clean()
            given, stored = self.cleaned_data, self.instance
            if self.errors or not self.has_changed() or given.get("DELETE"):
                return
            person = given["person"].pk if given.get("person") else stored.person_id
            days = {"since": given["since"], "until": given["until"]}
            period = Membership(pk=stored.pk, gallery=given.get("gallery") or stored.gallery, person_id=person, **days)
            try:
                memberships.check_period(period, user)
            except RefusedError as refusal:
                raise forms.ValidationError(str(refusal)) from None

    return MembershipForm


class MembershipInline(admin.StackedInline[Membership, Person]):
    model, extra = Membership, 0
    fields = ["gallery", "since", "until"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Membership]:
        return Membership.objects.filter(gallery__in=policy.galleries_run_by(signed_in(request)), cancelled=False)

    def get_formset(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        return super().get_formset(request, obj, form=form_for(signed_in(request)), **kwargs)

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        return super().formfield_for_foreignkey(db_field, request, queryset=policy.galleries_run_by(signed_in(request)))


@admin.register(Membership)
class MembershipAdmin(OfTheirGalleries):
    list_display = ["person", "gallery", "since", "until"]
    list_select_related = ["gallery", "person"]
    list_filter = [GalleryFilter]
    ordering = ["person__sort_name", "since"]
    search_fields = ["person__sort_name", "person__code"]
    autocomplete_fields = ["person"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Membership]:
        return super().get_queryset(request).filter(cancelled=False)

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        return super().get_search_results(request, queryset, folded(search_term))

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        return super().get_form(request, obj, change, form=form_for(signed_in(request)), **kwargs)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["gallery", "person"] if obj else []

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["gallery", "person", "since", "until"]

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        user = signed_in(request)
        choices = policy.people_addable_by(user) if db_field.name == "person" else policy.galleries_run_by(user)
        return super().formfield_for_foreignkey(db_field, request, queryset=choices)

    def save_model(self, request: HttpRequest, obj: Membership, form: Any, change: bool) -> None:
        if form.has_changed():
            memberships.save_period(obj, signed_in(request))

    def delete_model(self, request: HttpRequest, obj: Membership) -> None:
        memberships.delete_period(obj, signed_in(request))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Membership]) -> None:
        for period in queryset:
            self.delete_model(request, period)
