from django.urls import path

from faceweb.galleries import views

urlpatterns = [
    path("new-gallery/", views.new_gallery, name="new_gallery"),
    path("galleries/<slug:slug>/groups/", views.groups, name="groups"),
    path("galleries/<slug:slug>/groups/new/", views.group, name="new_group"),
    path("galleries/<slug:slug>/groups/<int:pk>/", views.group, name="group"),
]
