from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.accounts.access import signed_in
from faceweb.backoffice.admin.base import Admin, GalleryFilter
from faceweb.backoffice.admin.memberships import MembershipInline
from faceweb.core.errors import RefusedError
from faceweb.core.pages import numbers
from faceweb.enrolment import photos
from faceweb.enrolment.forms import wording_field
from faceweb.galleries import memberships, policy
from faceweb.galleries.models import Gallery
from faceweb.people.models import Consent, ConsentState, Person, Photo
from faceweb.privacy.erasure import erase

DETAILS = ("name", "code", "email")


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class PersonForm(forms.ModelForm[Person]):
    consents = forms.BooleanField(label=gettext_lazy("Record that this person has agreed"), required=False)
    wording = wording_field(required=False)
    upload = forms.Field(
        label=gettext_lazy("Add photos"), required=False, widget=ManyFilesInput({"accept": "image/*,.heic,.pgm"})
    )
    confirmed = forms.BooleanField(label=gettext_lazy("Enrol them even if they look like someone else"), required=False)

    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.get("consents") and not self.cleaned_data.get("wording"):
            self.add_error("wording", _("Say what they agreed to."))
        if self.cleaned_data.get("upload") and not (self.instance.consents or self.cleaned_data.get("consents")):
            self.add_error("upload", _("Nobody is enrolled without consent. Record it, and choose the photos again."))


@admin.register(Person)
class PersonAdmin(Admin):
    form, inlines = PersonForm, [MembershipInline]
    list_display = ["face", "full_name", "code", "email", "consent", "photo_count"]
    list_display_links = ["full_name"]
    list_filter = [GalleryFilter, "consent"]
    search_fields = ["search_text"]
    actions = ["merge_two"]
    readonly_fields = ["consent", "enrolled"]
    fieldsets = [
        (None, {"fields": DETAILS}),
        (gettext_lazy("Consent"), {"fields": ["consent", "consents", "wording"]}),
        (gettext_lazy("Photos"), {"fields": ["enrolled", "upload", "confirmed"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Person]:
        theirs = Photo.objects.filter(person=OuterRef("pk"))
        return policy.people_managed_by(signed_in(request)).annotate(
            first_photo=Subquery(theirs.values("pk")[:1]),
            count=Subquery(theirs.order_by().values("person").annotate(count=Count("pk")).values("count")),
        )

    def get_readonly_fields(self, request: HttpRequest, obj: Person | None = None) -> list[str]:
        is_shared = obj is not None and not policy.people_wholly_of(signed_in(request)).filter(pk=obj.pk).exists()
        return [*self.readonly_fields, *(DETAILS if is_shared else [])]

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        return queryset.matching(search_term), False

    @admin.display(description=gettext_lazy("name"), ordering="sort_name")
    def full_name(self, person: Person) -> str:
        return person.name

    @admin.display(description=gettext_lazy("Photo"))
    def face(self, person: Any) -> str:
        address = person.first_photo and reverse("photo", args=[person.first_photo])
        return format_html('<img class="face" src="{}" alt="" loading="lazy">', address) if address else ""

    @admin.display(description=gettext_lazy("photos"))
    def photo_count(self, person: Any) -> int:
        return int(person.count or 0)

    @admin.display(description=gettext_lazy("Enrolled"))
    def enrolled(self, person: Person) -> str:
        return (
            render_to_string("admin/photos.html", {"person": person, "photos": person.photos.light()})
            if person.pk
            else "-"
        )

    def has_merge_permission(self, request: HttpRequest) -> bool:
        return policy.is_administrator(signed_in(request))

    @admin.action(description=gettext_lazy("Merge the two selected people"), permissions=["merge"])
    def merge_two(self, request: HttpRequest, people: QuerySet[Person]) -> HttpResponse | None:
        chosen = list(people.values_list("pk", flat=True)[:3])
        if len(chosen) != 2:
            messages.error(request, _("Tick exactly two people to merge."))
            return None
        return redirect(reverse("merge", query={"person": chosen}))

    def save_model(self, request: HttpRequest, obj: Person, form: Any, change: bool) -> None:
        obj.save_details()

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        periods = formset.save(commit=False)
        for period in formset.deleted_objects:
            memberships.delete_period(period, signed_in(request))
        # New periods first: ending the last one would take away staff's right to add the person.
        for period in sorted(periods, key=lambda period: period.until is not None):
            memberships.save_period(period, signed_in(request))

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        person, given, user = form.instance, form.cleaned_data, signed_in(request)
        person.photos.filter(pk__in=numbers(request.POST.getlist("delete_photo"))).discard()
        if given["consents"]:
            person.record_consent(ConsentState.GIVEN, given["wording"], user, Consent.How.STAFF)
        if given["upload"]:
            galleries = policy.galleries_of(person, user)
            # Finding faces takes a while, and the admin's transaction would keep every camera waiting.
            transaction.on_commit(lambda: self._enrol(request, person, given["upload"], galleries, given["confirmed"]))

    @staticmethod
    def _enrol(
        request: HttpRequest, person: Person, files: list[Any], unless_like: Iterable[Gallery], confirmed: bool
    ) -> None:
        try:
            outcome = photos.enrol(person, files, unless_like=unless_like, confirmed=confirmed)
        except RefusedError as refusal:
            messages.error(request, str(refusal))
            return
        for name, problem in outcome.problems:
            messages.warning(request, _("%(name)s was skipped. %(problem)s") % {"name": name, "problem": problem})
        if outcome.lookalikes:
            names = ", ".join(sorted(member.name for member in outcome.lookalikes))
            messages.error(
                request,
                _("No photo was added: they look like %(names)s. If it is not them, tick the box and try again.")
                % {"names": names},
            )
        elif outcome.other_faces:
            names = ", ".join(outcome.other_faces)
            messages.error(
                request,
                _(
                    "No photo was added: the face in %(names)s is unlike their other photos. If it is them, tick the "
                    "box and try again."
                )
                % {"names": names},
            )
        else:
            messages.info(request, _("Photos added: %(count)s.") % {"count": len(outcome.added)})

    def delete_model(self, request: HttpRequest, obj: Person) -> None:
        erase(obj, signed_in(request))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Person]) -> None:
        for person in queryset:
            erase(person, signed_in(request))
