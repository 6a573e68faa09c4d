from django.urls import include, path, re_path

from faceweb.attendance.views import register, reports, room, timetable

in_gallery = [
    path("meetings/", timetable.meetings, name="meetings"),
    path("meetings/at-hand/", timetable.at_hand, name="meetings_at_hand"),
    path("timetable/", timetable.overview, name="timetable"),
    path("timetable/new/", timetable.slot, name="new_slot"),
    path("timetable/<int:pk>/", timetable.slot, name="slot"),
    path("days-off/<int:pk>/remove/", timetable.remove_days_off, name="remove_days_off"),
    path("reports/", reports.grid, name="reports"),
    path("reports/hours/", reports.hours, name="hours"),
    path("reports/people/<int:pk>/", reports.person, name="person_report"),
    re_path(r"^(?P<table>marks|hours)\.(?P<kind>csv|xlsx)$", reports.export, name="export"),
]

urlpatterns = [
    path("galleries/<slug:slug>/", include(in_gallery)),
    path("meetings/<int:pk>/", register.register, name="register"),
    path("meetings/<int:pk>/changes/", register.changes, name="register_changes"),
    path("meetings/<int:pk>/arrivals/", register.arrivals, name="arrivals"),
    path("meetings/<int:pk>/state/", register.change_state, name="meeting_state"),
    path("meetings/<int:pk>/marks/<int:person>/", register.mark, name="mark"),
    path("meetings/<int:pk>/room/", room.room, name="room"),
    path("sightings/<int:pk>/", register.correct, name="correct"),
]
