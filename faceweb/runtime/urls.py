from django.urls import path

from faceweb.runtime import views, words

urlpatterns = [
    path("words/<slug:language>/", words.script_words, name="script_words"),
    path("certificate/", views.certificate, name="certificate"),
    path(f"certificate/{views.FILE_NAME}", views.certificate, {"download": True}, name="certificate_file"),
]
