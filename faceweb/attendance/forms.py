from datetime import timedelta
from typing import Any

from django import forms
from django.db.models import QuerySet

from faceweb.attendance.decisions import Times
from faceweb.attendance.models import Decision, Leave, Status
from faceweb.core.forms import DateTimeInput, DaysForm
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person


class LeaveForm(DaysForm, forms.ModelForm[Leave]):
    class Meta:
        model = Leave
        fields = ["first_day", "last_day", "reason"]


class MarksForm(forms.Form):
    status = forms.ChoiceField(choices=[*Status.choices, ("", "Clear")], required=False)
    reason = forms.CharField(max_length=200, required=False)


class TimesForm(forms.Form):
    since = forms.DateTimeField(label="Arrived", required=False, widget=DateTimeInput())
    until = forms.DateTimeField(label="Left", required=False, widget=DateTimeInput())
    breaks = forms.IntegerField(label="Breaks, in minutes", required=False, min_value=0, max_value=1440)
    reason = forms.CharField(label="Why", max_length=200)

    def __init__(self, data: Any, standing: Decision | None) -> None:
        super().__init__(data)
        if standing:
            minutes = None if standing.breaks is None else standing.breaks // timedelta(minutes=1)
            self.initial = {"since": standing.since, "until": standing.until, "breaks": minutes}

    def clean(self) -> None:
        if not self.errors and self.times == Times():
            raise forms.ValidationError("Give at least one time. To go back to the cameras' times, press Undo.")

    @property
    def times(self) -> Times:
        since, until, minutes = (self.cleaned_data[name] for name in ("since", "until", "breaks"))
        return Times(since, until, None if minutes is None else timedelta(minutes=minutes))


class CorrectionForm(forms.Form):
    person = forms.ModelChoiceField(
        Person.objects.none(), label="It is really", required=False, empty_label="Not a member"
    )
    add_to_photos = forms.BooleanField(label="Add this face to their photos", required=False)
    confirmed = forms.BooleanField(label="Add it even if it looks like someone else", required=False)

    def __init__(self, data: Any, people: QuerySet[Person]) -> None:
        super().__init__(data)
        field: Any = self.fields["person"]
        field.queryset, field.label_from_instance = people, lambda person: f"{person.name} ({person.code})"


class ContestForm(forms.Form):
    status = forms.ChoiceField(
        label="It should be", choices=[each for each in Status.choices if each[0] != Status.ABSENT]
    )
    reason = forms.CharField(label="Why", max_length=200, help_text="The gallery's staff will read this.")


class AskLeaveForm(DaysForm):
    galleries = forms.ModelMultipleChoiceField(
        Gallery.objects.none(), label="From", widget=forms.CheckboxSelectMultiple
    )
    reason = forms.CharField(label="Why", max_length=200, help_text="The staff of those galleries will read this.")

    def __init__(self, data: Any, galleries: QuerySet[Gallery]) -> None:
        super().__init__(data, initial={"galleries": galleries})
        field: Any = self.fields["galleries"]
        field.queryset = galleries


class AnswerForm(forms.Form):
    request = forms.IntegerField(min_value=1, max_value=2**62)
    words = forms.CharField(max_length=200, required=False)
