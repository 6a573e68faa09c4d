from django.urls import include, path

from faceweb.attendance.views import corrections, mark, meetings, register, room

in_gallery = [
    path("meetings/", meetings.meetings, name="meetings"),
    path("meetings/at-hand/", meetings.at_hand, name="meetings_at_hand"),
]

at_meeting = [
    path("", register.register, name="register"),
    path("changes/", register.changes, name="register_changes"),
    path("arrivals/", register.arrivals, name="arrivals"),
    path("marks/<int:person>/", mark.mark, name="mark"),
    path("room/", room.room, name="room"),
]

urlpatterns = [
    path("galleries/<slug:slug>/", include(in_gallery)),
    path("meetings/<int:pk>/", include(at_meeting)),
    path("sightings/<int:pk>/", corrections.correct, name="correct"),
]
