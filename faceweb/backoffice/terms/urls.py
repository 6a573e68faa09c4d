from django.urls import path

from faceweb.backoffice.terms import views

urlpatterns = [path("galleries/<slug:slug>/term/", views.term, name="term")]
