from django.urls import path

from faceweb.recognisers import views

urlpatterns = [
    path("galleries/<slug:slug>/state/", views.state, name="gallery_state"),
    path("galleries/<slug:slug>/model/", views.model, name="gallery_model"),
]
