from django.urls import include, path, re_path

from faceweb.enrolment.views import (
    approval,
    enrolling,
    imports,
    invitations,
    inviting,
    members,
    people,
    sharing,
    zip_preview,
)

in_gallery = [
    path("people/", members.members, name="members"),
    path("people/new/", members.new_person, name="new_person"),
    re_path(r"^people\.(?P<kind>csv|xlsx)$", members.export, name="export_people"),
    path("import/", imports.upload, name="import"),
    path("import/<int:pk>/", imports.draft, name="draft"),
    path("import/<int:pk>/<int:photo>.jpg", zip_preview.draft_photo, name="draft_photo"),
    path("invite/", inviting.invite, name="invite"),
]

urlpatterns = [
    path("galleries/<slug:slug>/", include(in_gallery)),
    path("import/", imports.upload_for_site, name="import_for_site"),
    path("import/<int:pk>/", imports.draft_for_site, name="draft_for_site"),
    path("sharing/", sharing.requests, name="sharing"),
    path("people/<int:pk>/", people.person, name="person"),
    path("people/<int:pk>/enrol/", enrolling.enrol, name="enrol"),
    path("people/<int:pk>/enrol/preview/", enrolling.preview, name="preview_photo"),
    path("people/<int:pk>/withdraw/", people.withdraw, name="withdraw"),
    path("people/<int:pk>/learning/", people.change_learning, name="change_learning"),
    path("people/<int:pk>/photos/", people.review_photos, name="review_photos"),
    path("people/<int:pk>/detach/", people.detach_account, name="detach_account"),
    path("photos/waiting/", approval.waiting, name="waiting_photos"),
    path("photos/<int:pk>.jpg", people.photo, name="photo"),
    path("invitations/", inviting.everywhere, name="invitations"),
    path("invitations/<token>/", invitations.invitation, name="invitation"),
]
