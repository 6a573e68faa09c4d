from django.urls import include, path, re_path

from faceweb.api import errors, reference
from faceweb.api.views import attendance, galleries, people, recognition, schedule

# In the order of the reference. A person's id may contain slashes, so their longer addresses come first.
in_gallery = [
    path("", galleries.OneGallery.as_view()),
    path("people/", people.People.as_view()),
    path("people/<path:id>/consent/", people.PersonConsent.as_view()),
    path("people/<path:id>/photos/", people.Photos.as_view()),
    path("people/<path:id>/", people.OnePerson.as_view()),
    path("photos/<int:pk>/", people.OnePhoto.as_view()),
    path("groups/", galleries.Groups.as_view()),
    path("groups/<int:pk>/", galleries.OneGroup.as_view()),
    path("timetable/", schedule.Slots.as_view()),
    path("timetable/<int:pk>/", schedule.OneSlot.as_view()),
    path("timetable/imported/", schedule.ImportedSeries.as_view()),
    path("days-off/", schedule.DaysOffPeriods.as_view()),
    path("days-off/<int:pk>/", schedule.OneDaysOffPeriod.as_view()),
    path("meetings/", schedule.Meetings.as_view()),
    path("meetings/<int:pk>/", schedule.OneMeeting.as_view()),
    path("meetings/<int:pk>/marks/", attendance.Marks.as_view()),
    path("meetings/<int:pk>/close/", schedule.CloseMeeting.as_view()),
    path("leave/", attendance.LeavePeriods.as_view()),
    path("leave/<int:pk>/", attendance.OneLeavePeriod.as_view()),
    path("hours/", attendance.Hours.as_view()),
    path("identify/", recognition.Identify.as_view()),
    path("sightings/", recognition.Sightings.as_view()),
    path("jobs/", recognition.Jobs.as_view()),
    path("jobs/<int:pk>/", recognition.OneJob.as_view()),
]

urlpatterns = [
    path("", reference.Viewer.as_view(), name="api_reference"),
    path("openapi.json", reference.openapi, name="openapi"),
    path("galleries/", galleries.Galleries.as_view()),
    path("galleries/<slug:slug>/", include(in_gallery)),
    re_path("", errors.not_found),
]
