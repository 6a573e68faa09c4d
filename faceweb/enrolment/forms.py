from typing import Any

from django import forms
from django.conf import settings
from django.http import QueryDict
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext

from faceweb.core.tables import HEADER_WITHIN, Table
from faceweb.enrolment.consent_wording import STAFF_LEARNING
from faceweb.enrolment.roster_columns import FIELD_LABELS, FIELDS, Layout, titles_in
from faceweb.people.models import Person

LIST_SUFFIXES = ".csv,.tsv,.txt,.xlsx,.xls"  # Blackboard calls its text files .xls.
MAX_COLUMNS_OFFERED = 200
MAX_OPTION_LENGTH = 50
DEFAULT_WORDING = gettext_lazy("They agreed that photos of their face are kept and used to take attendance.")


def wording_field(**options: Any) -> forms.CharField:
    return forms.CharField(
        label=gettext_lazy("What was agreed"),
        initial=DEFAULT_WORDING,
        max_length=2000,
        widget=forms.Textarea({"rows": 3}),
        help_text=gettext_lazy("It is recorded with the time and your account. Name the signed form, if there is one."),
        **options,
    )


def learning_field() -> forms.BooleanField:
    return forms.BooleanField(label=gettext_lazy("They also allow learning"), required=False, help_text=STAFF_LEARNING)


class PersonForm(forms.ModelForm[Person]):
    class Meta:
        model = Person
        fields = ["name", "code", "email"]
        labels = {"email": gettext_lazy("Email (optional)"), "code": gettext_lazy("Id (optional)")}


class NewPersonForm(PersonForm):
    consents = forms.BooleanField(label=gettext_lazy("This person has agreed to face recognition"), required=False)
    wording = wording_field(required=False)
    learning = learning_field()

    def clean_wording(self) -> str:
        if self.cleaned_data.get("consents") and not self.cleaned_data["wording"]:
            raise forms.ValidationError(_("Say what they agreed to."))
        return str(self.cleaned_data["wording"])

    def clean_learning(self) -> bool:
        if self.cleaned_data["learning"] and not self.cleaned_data.get("consents"):
            raise forms.ValidationError(_("Learning needs consent to face recognition too."))
        return bool(self.cleaned_data["learning"])


class ConsentForm(forms.Form):
    wording = wording_field()
    learning = learning_field()


class InvitationForm(forms.Form):
    language = forms.ChoiceField(
        label=gettext_lazy("Language of the emails"),
        choices=[("", gettext_lazy("Each person's own")), *settings.LANGUAGES],
        required=False,
    )


class UploadForm(forms.Form):
    file = forms.FileField(
        label=gettext_lazy("Class list or ZIP"), widget=forms.FileInput({"accept": f"{LIST_SUFFIXES},.zip"})
    )


class ListUploadForm(forms.Form):
    file = forms.FileField(label=gettext_lazy("Class list"), widget=forms.FileInput({"accept": LIST_SUFFIXES}))


class ColumnsForm(forms.Form):
    """Which line of a class list is its header, and which column holds each field."""

    def __init__(self, table: Table, layout: Layout, data: QueryDict | None = None) -> None:
        super().__init__(data)
        top = table[:HEADER_WITHIN]
        lines = [
            (line, _short(_("Line %(line)s: %(cells)s") % {"line": line, "cells": ", ".join(cells)}))
            for line, cells in top
        ]
        self.fields["header"] = forms.TypedChoiceField(
            label=_("Header"),
            coerce=int,
            choices=[(0, _("None: the first line is a person")), *lines],
            initial=layout.header,
        )
        titles = titles_in(table, layout.header)
        first = next((cells for line, cells in table if line > layout.header), [])
        width = min(max((len(cells) for _line, cells in top), default=0), MAX_COLUMNS_OFFERED)
        choices = [("", pgettext("no column", "None"))]
        for place in sorted({*range(width), *layout.columns.values()}):
            words = [cells[place].strip() for cells in (titles, first) if place < len(cells)]
            choices.append((str(place), _short(f"{place + 1}. {': '.join(filter(None, words))}")))
        for name in FIELDS:
            self.fields[_key(name)] = forms.ChoiceField(
                label=FIELD_LABELS[name], choices=choices, required=False, initial=layout.columns.get(name)
            )

    def chosen(self) -> tuple[int, dict[str, int]]:
        places = {name: self.cleaned_data[_key(name)] for name in FIELDS}
        return self.cleaned_data["header"], {name: int(place) for name, place in places.items() if place}


def _key(field: str) -> str:
    return f"{field.replace(' ', '_')}_column"


def _short(text: str) -> str:
    return Truncator(text).chars(MAX_OPTION_LENGTH)
