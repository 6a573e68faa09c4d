"""Choosing two people, seeing them side by side, and merging them."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.accounts.access import administrator
from faceweb.backoffice import merging
from faceweb.core.errors import RefusedError
from faceweb.core.names import folded, in_other_order
from faceweb.core.pages import numbers, posted
from faceweb.galleries import policy
from faceweb.people.models import REFUSALS, Person

MAX_FOUND = 20
FIELDS = {
    "code": gettext_lazy("Id"),
    "name": gettext_lazy("Name"),
    "email": gettext_lazy("Email"),
    "user": gettext_lazy("Account"),
}


class MergeForm(forms.Form):
    """Each field says from which of the two that detail is kept."""

    def __init__(self, data: Any, pair: list[Person]) -> None:
        super().__init__(data)
        self.pair, usual = pair, merging.Details.usual(*pair)
        for name, label in FIELDS.items():
            having = [person for person in pair if getattr(person, name)]
            self.fields[name] = forms.TypedChoiceField(
                label=label,
                choices=[(person.pk, str(getattr(person, name))) for person in having],
                coerce=int,
                required=bool(having),
                initial=next((each.pk for each in having if getattr(each, name) == getattr(usual, name)), None),
            )

    def rows(self) -> list[tuple[forms.BoundField, list[tuple[Person, Any, bool]]]]:
        """For each field, and then each person: their value, and whether it is chosen."""
        return [
            (field, [(each, getattr(each, field.name), str(field.value()) == str(each.pk)) for each in self.pair])
            for field in self
        ]

    def details(self) -> merging.Details:
        first, second = self.pair
        chosen = {name: second if self.cleaned_data[name] == second.pk else first for name in FIELDS}
        return merging.Details(**{name: getattr(person, name) for name, person in chosen.items()})


def merge_people(request: HttpRequest) -> HttpResponse:
    user = administrator(request)
    chosen = set(numbers(request.GET.getlist("person")))
    people = list(Person.objects.filter(pk__in=chosen).order_by("pk")[:2])
    if len(people) < min(len(chosen), 2):
        messages.warning(request, _("One of these people is no longer there. They may have been merged already."))
        return redirect(people[0] if people else "admin:people_person_changelist")
    context = admin.site.each_context(request) | {"title": _("Merge two people"), "people": people}
    if len(people) < 2:
        return render(request, "admin/merge_search.html", context | {"found": _search(request, people)})

    kept, double = people
    form, refusal = MergeForm(posted(request), people), ""
    try:
        merging.check_mergeable(kept, double)
        if form.is_valid():
            details = form.details()
            merging.merge(kept, double, user, details)
            messages.success(
                request,
                _("They are now one person: %(name)s (%(code)s).") % {"name": details.name, "code": details.code},
            )
            return redirect(kept)
    except RefusedError as error:
        refusal = str(error)
    consent = merging.consent_after(kept, double)
    context |= {
        "form": form,
        "refusal": refusal,
        "consent": consent,
        "has_refused": consent in REFUSALS,
        "galleries": [policy.galleries_of(person, user) for person in people],
        "photos": [person.photos.light() for person in people],
    }
    return render(request, "admin/merge.html", context)


def _search(request: HttpRequest, chosen: list[Person]) -> list[Person]:
    """Until something is typed, those who share the chosen person's last name."""
    text = request.GET.get("q", "")
    if chosen and not text.strip():
        text = folded(in_other_order(chosen[0].name)).rpartition(" ")[2]
    others = Person.objects.exclude(pk__in=[person.pk for person in chosen])
    return list(others.matching(text)[:MAX_FOUND]) if text.strip() else []
