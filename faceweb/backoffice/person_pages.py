"""Correcting a person's details, and the days on which they joined and left."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.accounts.access import signed_in
from faceweb.core.errors import RefusedError
from faceweb.core.forms import DayField
from faceweb.core.pages import page_of, posted
from faceweb.enrolment.forms import PersonForm
from faceweb.galleries import memberships, policy
from faceweb.galleries.access import gallery_for, person_for
from faceweb.galleries.models import Membership
from faceweb.people.models import Person


class PeriodForm(forms.ModelForm[Membership]):
    since = DayField(
        label=gettext_lazy("First day"), help_text=gettext_lazy("Their marks are worked out again from this day.")
    )
    until = DayField(
        label=gettext_lazy("Last day"), required=False, help_text=gettext_lazy("Leave it empty if they are staying.")
    )

    class Meta:
        model = Membership
        fields = ["since", "until"]


def details(request: HttpRequest, pk: int) -> HttpResponse:
    person = person_for(request, pk)
    try:
        policy.check_may_change_details(signed_in(request), person)
    except RefusedError as refusal:
        messages.info(request, str(refusal))
        return redirect(person)
    form = PersonForm(posted(request), instance=Person.objects.get(pk=pk))
    if not form.is_valid():
        return render(request, "backoffice/person_details.html", {"person": person, "form": form})
    form.instance.save_details()
    messages.success(request, _("The details are saved."))
    return redirect(person)


def periods(request: HttpRequest, slug: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    people = Person.objects.named(request.GET.get("q", "").replace("\0", ""))
    rows = gallery.memberships.filter(cancelled=False, person__in=people).select_related("person")
    page = page_of(request, rows.order_by("person__sort_name", "person", "since"))
    return render(request, "galleries/periods.html", {"gallery": gallery, "page": page})


def period(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    gallery = gallery_for(request, slug)
    form = PeriodForm(posted(request), instance=get_object_or_404(gallery.memberships, pk=pk, cancelled=False))
    if form.is_valid():
        try:
            memberships.save_period(form.instance, signed_in(request))
        except RefusedError as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("The days are saved."))
            return redirect("periods", slug)
    return render(request, "galleries/period.html", {"gallery": gallery, "form": form})
