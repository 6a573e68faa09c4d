from django.urls import include, path

from faceweb.attendance.views import badges, corrections, mark, meetings, register, requests, room, taps

in_gallery = [
    path("meetings/", meetings.meetings, name="meetings"),
    path("meetings/at-hand/", meetings.at_hand, name="meetings_at_hand"),
]

at_meeting = [
    path("", register.register, name="register"),
    path("changes/", register.changes, name="register_changes"),
    path("arrivals/", register.arrivals, name="arrivals"),
    path("marks/", register.mark_one, name="mark_one"),
    path("marks/<int:person>/", mark.mark, name="mark"),
    path("room/", room.room, name="room"),
    path("unknown-face/", taps.offer, name="offer"),
    path("taps/", taps.tap, name="tap"),
    path("taps/<int:tap>/undo/", taps.undo, name="undo_tap"),
]

urlpatterns = [
    path("galleries/<slug:slug>/", include(in_gallery)),
    path("meetings/<int:pk>/", include(at_meeting)),
    path("sightings/<int:pk>/", corrections.correct, name="correct"),
    path("people/<int:pk>/badge/", badges.badge, name="badge"),
    path("requests/", requests.waiting, name="member_requests"),
    path("me/leave/", requests.ask_for_leave, name="ask_for_leave"),
    path("me/meetings/<int:pk>/", requests.contest, name="contest"),
    path("me/requests/<int:pk>/take-back/", requests.take_back, name="take_back_request"),
]
