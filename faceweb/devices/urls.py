from django.urls import path

from faceweb.devices import views

urlpatterns = [
    path("galleries/<slug:slug>/devices/", views.devices, name="devices"),
    path("galleries/<slug:slug>/devices/<int:pk>/revoke/", views.revoke, name="revoke"),
]
