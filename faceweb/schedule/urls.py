from django.urls import include, path

from faceweb.schedule import views

in_gallery = [
    path("timetable/", views.overview, name="timetable"),
    path("timetable/new/", views.slot, name="new_slot"),
    path("timetable/<int:pk>/", views.slot, name="slot"),
    path("days-off/<int:pk>/remove/", views.remove_days_off, name="remove_days_off"),
]

urlpatterns = [
    path("galleries/<slug:slug>/", include(in_gallery)),
    path("meetings/<int:pk>/edit/", views.edit_meeting, name="edit_meeting"),
    path("meetings/<int:pk>/state/", views.change_state, name="meeting_state"),
]
