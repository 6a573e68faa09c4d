from collections.abc import Callable
from functools import partial
from typing import Any

from django.urls import path

from faceweb.live import situations
from faceweb.live.attendance_session import AttendanceSession
from faceweb.live.consumer import CameraConsumer
from faceweb.live.enrolment_session import EnrolmentSession
from faceweb.live.views import kiosk, member, staff


def _camera(find_situation: Callable[..., situations.Situation | None]) -> Any:
    return CameraConsumer.as_asgi(make_session=partial(AttendanceSession, find_situation))


urlpatterns = [
    path("galleries/<slug:slug>/take-attendance/", staff.take_attendance, name="take_attendance"),
    path("meetings/<int:pk>/camera/", staff.camera, name="camera"),
    path("meetings/<int:pk>/code/", staff.projector, name="projector"),
    path("galleries/<slug:slug>/check-in/", member.remote, name="check_in"),
    path("meetings/<int:pk>/check-in/", member.by_code, name="check_in_by_code"),
    path("c/", member.type_code, name="type_code"),
    path("c/<int:pk>/<code>/", member.scan, name="scan"),
    path("kiosk/", kiosk.kiosk, name="kiosk"),
    path("kiosk/next/", kiosk.next_meeting, name="kiosk_next"),
    path("kiosk/pin/", kiosk.without_face, name="kiosk_pin"),
    path("kiosk/unpair/", kiosk.unpair, name="unpair"),
    path("kiosk/worker.js", kiosk.service_worker),
]

sockets = [
    path("ws/v1/galleries/<slug:slug>/", _camera(situations.in_gallery)),
    path("ws/v1/galleries/<slug:slug>/check-in/", _camera(situations.for_member)),
    path("ws/v1/meetings/<int:pk>/", _camera(situations.at_meeting)),
    path("ws/v1/meetings/<int:pk>/check-in/", _camera(situations.in_hall)),
    path("ws/v1/camera/", _camera(situations.of_any_key)),
    path("ws/v1/kiosk/", _camera(situations.at_kiosk)),
    path("ws/v1/people/<int:pk>/enrol/", CameraConsumer.as_asgi(make_session=EnrolmentSession)),
]
