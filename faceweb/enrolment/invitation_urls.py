from django.urls import path

from faceweb.enrolment.views import approval, inviting, people

urlpatterns = [
    path("invitations/", inviting.everywhere, name="invitations"),
    path("photos/waiting/", approval.waiting, name="waiting_photos"),
    path("people/<int:pk>/detach/", people.detach_account, name="detach_account"),
]
