from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from faceweb.accounts.access import signed_in
from faceweb.attendance import badges
from faceweb.attendance.models import Badge
from faceweb.core.qr import qr_picture
from faceweb.galleries import policy


def badge(request: HttpRequest, pk: int) -> HttpResponse:
    """A PIN works in all of a person's galleries, so staff make one only for those who are wholly theirs."""
    user = signed_in(request)
    person = get_object_or_404(policy.people_wholly_of(user) | policy.whole_records_open_to(user), pk=pk)
    context: dict[str, object] = {"person": person, "is_own": person.user_id == user.pk}
    if request.method != "POST":
        context["badge"] = Badge.objects.filter(person=person).first()
    else:
        new = badges.issue(person, user)
        context |= {"pin": f"{new.pin[:4]} {new.pin[4:]}", "qr": qr_picture(new.token)}
    return render(request, "attendance/badge.html", context)
