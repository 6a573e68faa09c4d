from django.urls import path

from faceweb.devices import kiosk_language, views

urlpatterns = [
    path("galleries/<slug:slug>/devices/", views.devices, name="devices"),
    path("galleries/<slug:slug>/devices/<int:pk>/revoke/", views.revoke, name="revoke"),
    path("devices/<int:pk>/language/", kiosk_language.choose, name="kiosk_language"),
    path("rooms/", views.rooms, name="rooms"),
    path("rooms/<int:pk>/", views.room, name="room_devices"),
    path("rooms/<int:room>/devices/<int:pk>/revoke/", views.revoke_in_room, name="revoke_in_room"),
]
