from django.contrib import auth, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from faceweb.accounts.access import signed_in
from faceweb.accounts.models import AuditEntry, audit
from faceweb.core.pages import page_of
from faceweb.enrolment.views.invitations import notice
from faceweb.people.models import Consent, ConsentState, Person
from faceweb.privacy import erasure, own_data


def my_record(request: HttpRequest) -> HttpResponse:
    person = Person.objects.filter(user=signed_in(request)).first()
    if person is None:
        return render(request, "privacy/no_record.html")
    if "consent" in request.POST:
        person.record_consent(ConsentState.GIVEN, notice(request), person.user, Consent.How.SELF)
        return redirect("enrol", person.pk)
    memberships = list(person.memberships.select_related("gallery"))
    remote = [
        each.gallery for each in memberships if each.gallery.remote_check_in and each.covers(each.gallery.today())
    ]
    marks = (
        person.marks.filter(meeting__cancelled=False).select_related("meeting__gallery").order_by("-meeting__starts")
    )
    context = {
        "person": person,
        "memberships": memberships,
        "open_meetings": list(filter(None, (gallery.meetings.open_now(arriving=True) for gallery in remote))),
        "photos": person.photos.light(),
        "page": page_of(request, marks, 20),
        "sightings": person.sightings.select_related("gallery", "camera")[:10],
        "records": person.consent_records.select_related("by"),
    }
    return render(request, "privacy/my_record.html", context)


def _own_or_any(request: HttpRequest, pk: int) -> Person:
    """A whole record spans galleries, so it is for its subject and for administrators."""
    user = signed_in(request)
    return get_object_or_404(Person.objects.all() if user.is_superuser else Person.objects.filter(user=user), pk=pk)


def download(request: HttpRequest, pk: int) -> HttpResponse:
    person = _own_or_any(request, pk)
    audit(signed_in(request), AuditEntry.Action.EXPORT, f"The record of person {pk} was downloaded.")
    headers = {"Content-Disposition": 'attachment; filename="faceweb-record.zip"'}
    return HttpResponse(own_data.archive(person), "application/zip", headers=headers)


def erase(request: HttpRequest, pk: int) -> HttpResponse:
    person, user = _own_or_any(request, pk), signed_in(request)
    if request.method != "POST":
        return render(request, "privacy/erase.html", {"person": person})
    if person.user == user and not user.is_staff:
        auth.logout(request)
    erasure.erase(person, user)
    messages.success(request, "The record is erased.")
    return redirect("home")
