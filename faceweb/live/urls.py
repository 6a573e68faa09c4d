from django.urls import path

from faceweb.live import views
from faceweb.live.consumer import CameraConsumer
from faceweb.live.enrolment_station import EnrolmentStation
from faceweb.live.gallery_station import GalleryStation

urlpatterns = [
    path("galleries/<slug:slug>/take-attendance/", views.take_attendance, name="take_attendance"),
    path("galleries/<slug:slug>/check-in/", views.check_in, name="check_in"),
    path("meetings/<int:pk>/camera/", views.camera, name="camera"),
    path("kiosk/", views.kiosk, name="kiosk"),
    path("kiosk/next/", views.kiosk_next, name="kiosk_next"),
]

sockets = [
    path("ws/v1/galleries/<slug:slug>/", CameraConsumer.as_asgi(make_station=GalleryStation)),
    path("ws/v1/people/<int:pk>/enrol/", CameraConsumer.as_asgi(make_station=EnrolmentStation)),
]
