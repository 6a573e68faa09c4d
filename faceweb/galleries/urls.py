from django.urls import path

from faceweb.galleries import views

urlpatterns = [
    path("", views.home, name="home"),
    path("new-gallery/", views.new_gallery, name="new_gallery"),
    path("galleries/<slug:slug>/", views.overview, name="gallery"),
    path("galleries/<slug:slug>/state/", views.state, name="gallery_state"),
    path("galleries/<slug:slug>/model/", views.model, name="gallery_model"),
    path("galleries/<slug:slug>/devices/", views.devices, name="devices"),
    path("galleries/<slug:slug>/devices/<int:pk>/revoke/", views.revoke, name="revoke"),
]
