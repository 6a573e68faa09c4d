from django.urls import path

from faceweb.runtime import views

urlpatterns = [
    path("certificate/", views.certificate, name="certificate"),
    path(f"certificate/{views.FILE_NAME}", views.certificate, {"download": True}, name="certificate_file"),
]
