from django.urls import path

from faceweb.history import views

urlpatterns = [
    path("history/", views.history, name="history"),
    path("sightings/<int:pk>.jpg", views.thumbnail, name="thumbnail"),
    path("sightings/<int:pk>/lift-pause/", views.lift_pause, name="lift_pause"),
]
