from django.urls import path

from faceweb.staff import views

urlpatterns = [
    path("staff/", views.staff, name="staff"),
    path("staff/<int:pk>/", views.account, name="staff_account"),
    path("staff/invited/<int:pk>/", views.invitation, name="staff_invitation"),
    path("staff/join/<token>/", views.join, name="join_staff"),
]
