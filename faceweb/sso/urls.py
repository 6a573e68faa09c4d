from django.urls import path

from faceweb.sso import views

urlpatterns = [
    path("sso/", views.start, name="sso"),
    path("sso/callback/", views.callback, name="sso_callback"),
    path("sso/connect/", views.connect, name="sso_connect"),
]
