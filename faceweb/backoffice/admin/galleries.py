from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse

from faceweb.accounts.access import signed_in
from faceweb.accounts.models import AuditEntry, audit
from faceweb.backoffice.admin.base import Admin, ReadOnly
from faceweb.backoffice.admin.people import GalleryFilter
from faceweb.galleries.models import Gallery, Membership, people_run_by
from faceweb.recognisers import jobs
from faceweb.recognisers.models import Job, ModelVersion, model_in_use
from recognition.methods import METHODS


@admin.register(Gallery)
class GalleryAdmin(Admin):
    list_display = ["name", "method", "size", "model_state"]
    search_fields = ["name"]
    actions = ["retrain"]
    filter_horizontal = ["staff"]
    fieldsets = [
        (None, {"fields": ["name", "time_zone", "staff"]}),
        ("Recognition", {"fields": ["method", "strictness", "model_state"]}),
        ("Privacy", {"fields": ["remote_check_in", "keep_unknown_faces"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Gallery]:
        return Gallery.objects.run_by(signed_in(request)).annotate(size=Count("memberships")).order_by("name")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["model_state"] if signed_in(request).is_superuser else ["model_state", "staff", "method"]

    @admin.display(description="members", ordering="size")
    def size(self, gallery: Any) -> int:
        return int(gallery.size)

    @admin.display(description="model")
    def model_state(self, gallery: Gallery) -> str:
        if not gallery.pk:
            return "-"
        context = {
            "gallery": gallery,
            "version": model_in_use(gallery),
            "job": gallery.jobs.filter(trial_method="").first(),
        }
        return render_to_string("admin/model_state.html", context)

    @admin.action(description="Retrain selected galleries", permissions=["change"])
    def retrain(self, request: HttpRequest, galleries: QuerySet[Gallery]) -> None:
        for gallery in galleries:
            jobs.request(gallery.pk)
        messages.success(request, "Training is queued.")

    def save_model(self, request: HttpRequest, obj: Gallery, form: Any, change: bool) -> None:
        """A paper's method is far weaker, so it is tried on this gallery first, and takes effect once confirmed."""
        on_trial = change and "method" in form.changed_data and obj.method in METHODS and METHODS[obj.method].from_paper
        chosen, obj.method = obj.method, form.initial["method"] if on_trial else obj.method
        obj.save()
        if on_trial:
            request.META["FACEWEB_TRIAL"] = reverse("trial", args=[obj.slug, jobs.request(obj.pk, chosen).pk])

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        gallery, user = form.instance, signed_in(request)
        if not user.is_superuser:
            gallery.staff.add(user)
        if "staff" in form.changed_data:
            accounts = list(gallery.staff.values_list("pk", flat=True))
            audit(user, AuditEntry.Action.ROLE, f"The staff of gallery {gallery.pk} are now the accounts {accounts}.")

    def response_change(self, request: HttpRequest, obj: Gallery) -> HttpResponse:
        trial = request.META.get("FACEWEB_TRIAL")
        return redirect(trial) if trial else super().response_change(request, obj)


class OfTheirGalleries(Admin):
    list_select_related = ["gallery"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).filter(gallery__in=Gallery.objects.run_by(signed_in(request)))


@admin.register(Membership)
class MembershipAdmin(OfTheirGalleries):
    list_display = ["person", "gallery", "since", "until"]
    list_select_related = ["gallery", "person"]
    list_filter = [GalleryFilter]
    search_fields = ["person__name", "person__code"]
    autocomplete_fields = ["person"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["gallery", "person"] if obj else []

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        user = signed_in(request)
        choices = people_run_by(user) if db_field.name == "person" else Gallery.objects.run_by(user)
        return super().formfield_for_foreignkey(db_field, request, queryset=choices)


@admin.register(ModelVersion)
class ModelVersionAdmin(OfTheirGalleries, ReadOnly):
    list_display = ["created", "gallery", "method", "in_use", "people_count", "photo_count"]
    exclude = ["revision", "method_version", "people", "health"]
    list_filter = [GalleryFilter, "in_use"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).defer("data", "health", "people")


@admin.register(Job)
class JobAdmin(OfTheirGalleries, ReadOnly):
    list_display = ["created", "gallery", "state", "trial_method", "done", "total", "error"]
    exclude = ["method_version", "trial_health"]
    list_filter = [GalleryFilter, "state"]
