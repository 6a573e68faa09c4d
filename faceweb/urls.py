from django.contrib import admin
from django.urls import include, path

APPS = ("accounts", "galleries", "enrolment", "history", "attendance", "privacy", "live", "backoffice")

urlpatterns = [
    *(path("", include(f"faceweb.{app}.urls")) for app in APPS),
    path("api/v1/", include("faceweb.api.urls")),
    path("admin/", admin.site.urls),
]
