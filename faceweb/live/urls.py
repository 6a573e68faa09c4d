from collections.abc import Callable
from functools import partial
from typing import Any

from django.urls import path

from faceweb.live import situations, views
from faceweb.live.attendance_session import AttendanceSession
from faceweb.live.consumer import CameraConsumer
from faceweb.live.enrolment_session import EnrolmentSession


def _camera(find_situation: Callable[..., situations.Situation | None]) -> Any:
    return CameraConsumer.as_asgi(make_session=partial(AttendanceSession, find_situation))


urlpatterns = [
    path("galleries/<slug:slug>/take-attendance/", views.take_attendance, name="take_attendance"),
    path("galleries/<slug:slug>/check-in/", views.check_in, name="check_in"),
    path("meetings/<int:pk>/camera/", views.camera, name="camera"),
    path("kiosk/", views.kiosk, name="kiosk"),
    path("kiosk/next/", views.kiosk_next, name="kiosk_next"),
]

sockets = [
    path("ws/v1/galleries/<slug:slug>/", _camera(situations.in_gallery)),
    path("ws/v1/galleries/<slug:slug>/check-in/", _camera(situations.for_member)),
    path("ws/v1/meetings/<int:pk>/", _camera(situations.at_meeting)),
    path("ws/v1/kiosk/", _camera(situations.at_kiosk)),
    path("ws/v1/people/<int:pk>/enrol/", CameraConsumer.as_asgi(make_session=EnrolmentSession)),
]
