from django.urls import include, path, re_path

from faceweb.api import reference, views

# An id may contain slashes, so the longer addresses come first.
in_gallery = [
    path("identify/", views.Identify.as_view()),
    path("people/", views.People.as_view()),
    path("people/<path:id>/consent/", views.PersonConsent.as_view()),
    path("people/<path:id>/photos/", views.Photos.as_view()),
    path("people/<path:id>/", views.OnePerson.as_view()),
    path("photos/<int:pk>/", views.OnePhoto.as_view()),
    path("jobs/", views.Jobs.as_view()),
    path("jobs/<int:pk>/", views.OneJob.as_view()),
    path("sightings/", views.Sightings.as_view()),
    path("meetings/", views.Meetings.as_view()),
    path("meetings/<int:pk>/marks/", views.Marks.as_view()),
]

urlpatterns = [
    path("", reference.reference, name="api_reference"),
    path("openapi.json", reference.openapi, name="openapi"),
    path("galleries/", views.Galleries.as_view()),
    path("galleries/<slug:slug>/", include(in_gallery)),
    re_path("", reference.not_found),
]
