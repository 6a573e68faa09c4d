from django.urls import path

from faceweb.privacy import views

urlpatterns = [
    path("me/", views.my_record, name="my_record"),
    path("people/<int:pk>/record.zip", views.download, name="download_record"),
    path("people/<int:pk>/erase/", views.erase, name="erase"),
]
