from django.urls import include, path

from faceweb.schedule import views
from faceweb.schedule.importing import views as imports

in_gallery = [
    path("timetable/", views.overview, name="timetable"),
    path("timetable/new/", views.slot, name="new_slot"),
    path("timetable/<int:pk>/", views.slot, name="slot"),
    path("timetable/series/<int:pk>/", views.series, name="series"),
    path("timetable/import/", imports.upload, name="import_timetable"),
    path("timetable/holidays/", views.observe_holidays, name="observe_holidays"),
    path("days-off/<int:pk>/remove/", views.remove_days_off, name="remove_days_off"),
]

urlpatterns = [
    path("galleries/<slug:slug>/", include(in_gallery)),
    path("timetables/import/", imports.upload, name="import_timetables"),
    path("timetables/drafts/<int:pk>/", imports.preview, name="timetable_draft"),
    path("holidays/", views.holidays, name="holidays"),
    path("meetings/<int:pk>/edit/", views.edit_meeting, name="edit_meeting"),
    path("meetings/<int:pk>/state/", views.change_state, name="meeting_state"),
]
