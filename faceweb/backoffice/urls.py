from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.generic import RedirectView

from faceweb.backoffice import gallery_pages, merge_page, person_pages, search, status, views
from faceweb.backoffice.home import views as home
from faceweb.backoffice.sample import views as sample
from faceweb.backoffice.terms.views import term

urlpatterns = [
    path("", home.home, name="home"),
    path("waiting/meetings/", home.meetings_to_confirm, name="meetings_to_confirm"),
    path("waiting/devices/", home.offline_devices, name="offline_devices"),
    path("waiting/people/", home.under_threshold, name="under_threshold"),
    path("search/", search.search, name="search"),
    path("sample/", sample.load, name="load_sample"),
    path("sample/remove/", sample.remove, name="remove_sample"),
    path("galleries/<slug:slug>/", gallery_pages.overview, name="gallery"),
    path("galleries/<slug:slug>/settings/", gallery_pages.settings, name="gallery_settings"),
    path("galleries/<slug:slug>/memberships/", person_pages.periods, name="periods"),
    path("galleries/<slug:slug>/memberships/<int:pk>/", person_pages.period, name="period"),
    path("people/<int:pk>/details/", person_pages.details, name="person_details"),
    path("healthz", status.healthz, name="healthz"),
    path("status/", status.status, name="status"),
    path("galleries/<slug:slug>/term/", term, name="term"),
    path("admin/login/", login_not_required(RedirectView.as_view(pattern_name="login", query_string=True))),
    path("admin/merge/", merge_page.merge_people, name="merge"),
    path("admin/health/<slug:slug>/", views.health, name="health"),
    path("admin/health/<slug:slug>/trials/<int:pk>/", views.trial, name="trial"),
]
