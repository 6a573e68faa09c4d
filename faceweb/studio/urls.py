from django.urls import path

from faceweb.live.consumer import CameraConsumer
from faceweb.studio import views
from faceweb.studio.session import Studio

urlpatterns = [path("try/", views.try_it, name="try")]

sockets = [path("ws/v1/try/", CameraConsumer.as_asgi(make_session=Studio))]
