from django.urls import include, path, re_path

from faceweb.reports.views import exports, hours, rates, warnings

in_gallery = [
    path("reports/", rates.grid, name="reports"),
    path("reports/people/<int:pk>/", rates.person, name="person_report"),
    path("reports/warnings/", warnings.overview, name="warnings"),
    path("reports/in/", hours.who_is_in, name="who_is_in"),
    path("reports/hours/", hours.per_day, name="hours"),
    path("reports/timesheet/", hours.month, name="timesheet"),
    re_path(r"^(?P<table>marks|summary|hours|timesheet)\.(?P<kind>csv|xlsx)$", exports.export, name="export"),
]

urlpatterns = [path("galleries/<slug:slug>/", include(in_gallery))]
