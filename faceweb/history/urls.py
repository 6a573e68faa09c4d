from django.urls import path

from faceweb.history import views

urlpatterns = [
    path("history/", views.history, name="history"),
    path("sightings/<int:pk>.jpg", views.thumbnail, name="thumbnail"),
]
