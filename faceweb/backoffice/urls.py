from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.generic import RedirectView

from faceweb.backoffice import merge_page, status, views
from faceweb.backoffice.terms.views import term

urlpatterns = [
    path("healthz", status.healthz, name="healthz"),
    path("status/", status.status, name="status"),
    path("galleries/<slug:slug>/term/", term, name="term"),
    path("admin/login/", login_not_required(RedirectView.as_view(pattern_name="login", query_string=True))),
    path("admin/merge/", merge_page.merge_people, name="merge"),
    path("admin/health/<slug:slug>/", views.health, name="health"),
    path("admin/health/<slug:slug>/trials/<int:pk>/", views.trial, name="trial"),
]
