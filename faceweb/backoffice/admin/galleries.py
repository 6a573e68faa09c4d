from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, Prefetch, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.accounts.access import signed_in
from faceweb.accounts.models import AuditEntry, audit
from faceweb.backoffice.admin.base import Admin, GalleryFilter, OfTheirGalleries, ReadOnly
from faceweb.backoffice.gallery_pages import FOR_ADMINISTRATORS, SECTIONS, save_settings
from faceweb.backoffice.terms import deletion
from faceweb.core.names import folded
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery
from faceweb.recognisers import jobs
from faceweb.recognisers.models import Job, ModelVersion

SETTINGS: list[Any] = [(title, {"fields": names}) for title, names in SECTIONS]


@admin.register(Gallery)
class GalleryAdmin(Admin):
    list_display = ["full_name", "method", "size", "model_state", "archived"]
    search_fields = ["sort_name"]
    actions = ["retrain"]
    filter_horizontal = ["staff", "assistants"]
    delete_confirmation_template = delete_selected_confirmation_template = "admin/delete_galleries.html"
    fieldsets = [
        *SETTINGS,
        (gettext_lazy("Model"), {"fields": ["model_state"]}),
        (gettext_lazy("Staff"), {"fields": ["staff", "assistants"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Gallery]:
        galleries = policy.galleries_run_by(signed_in(request))
        current = Q(memberships__in=policy.current_memberships(galleries))
        size = Count("memberships__person", filter=current, distinct=True)
        in_use = ModelVersion.objects.filter(in_use=True).only("gallery", "method", "people_count")
        return (
            galleries.annotate(size=size)
            .prefetch_related(Prefetch("versions", in_use, to_attr="models_in_use"))
            .prefetch_related(Prefetch("jobs", Job.objects.filter(trial_method="")[:1], to_attr="last_jobs"))
            .order_by("sort_name")
        )

    def has_change_permission(self, request: HttpRequest, obj: Gallery | None = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and obj.archived)

    def get_search_results(self, request: HttpRequest, queryset: Any, search_term: str) -> Any:
        return super().get_search_results(request, queryset, folded(search_term))

    @admin.display(description=gettext_lazy("name"), ordering="sort_name")
    def full_name(self, gallery: Gallery) -> str:
        return gallery.name

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        if policy.is_administrator(signed_in(request)):
            return ["model_state"]
        return ["model_state", "staff", "assistants", *FOR_ADMINISTRATORS]

    @admin.display(description=gettext_lazy("members"), ordering="size")
    def size(self, gallery: Any) -> int:
        return int(gallery.size)

    @admin.display(description=gettext_lazy("model"))
    def model_state(self, gallery: Any) -> str:
        if not gallery.pk:
            return "-"
        context = {
            "gallery": gallery,
            "version": next(iter(gallery.models_in_use), None),
            "job": next(iter(gallery.last_jobs), None),
        }
        return render_to_string("admin/model_state.html", context)

    @admin.action(description=gettext_lazy("Retrain selected galleries"), permissions=["change"])
    def retrain(self, request: HttpRequest, galleries: QuerySet[Gallery]) -> None:
        for gallery in galleries:
            jobs.request(gallery.pk)
        messages.success(request, _("Training is queued."))

    def save_model(self, request: HttpRequest, obj: Gallery, form: Any, change: bool) -> None:
        if trial := save_settings(obj, signed_in(request)):
            request.META["FACEWEB_TRIAL"] = reverse("trial", args=[obj.slug, trial.pk])

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        gallery, user = form.instance, signed_in(request)
        if not user.is_superuser:
            gallery.staff.add(user)
        for role in ("staff", "assistants"):
            if role in form.changed_data:
                accounts = list(getattr(gallery, role).values_list("pk", flat=True))
                detail = f"The {role} of gallery {gallery.pk} are now the accounts {accounts}."
                audit(user, AuditEntry.Action.ROLE, detail)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        return [deletion.Losses(gallery) for gallery in objs], {}, set(), []

    def delete_model(self, request: HttpRequest, obj: Gallery) -> None:
        deletion.delete_gallery(obj, signed_in(request))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Gallery]) -> None:
        for gallery in queryset:
            self.delete_model(request, gallery)

    def response_add(self, request: HttpRequest, obj: Gallery, post_url_continue: str | None = None) -> HttpResponse:
        trial = request.META.get("FACEWEB_TRIAL")
        return redirect(trial) if trial else super().response_add(request, obj, post_url_continue)

    def response_change(self, request: HttpRequest, obj: Gallery) -> HttpResponse:
        trial = request.META.get("FACEWEB_TRIAL")
        return redirect(trial) if trial else super().response_change(request, obj)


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
