from django.urls import path

from faceweb.privacy import views

urlpatterns = [
    path("me/", views.my_record, name="my_record"),
    path("me/take-back/", views.take_back, name="take_back_erasure"),
    path("people/<int:pk>/record.zip", views.download, name="download_record"),
    path("people/<int:pk>/erase/", views.erase, name="erase"),
    path("erasure-requests/", views.requests, name="erasure_requests"),
    path("erasure-requests/<int:pk>/", views.decide, name="decide_erasure"),
]
