from django.urls import path

from faceweb.galleries import views

urlpatterns = [
    path("", views.home, name="home"),
    path("new-gallery/", views.new_gallery, name="new_gallery"),
]
