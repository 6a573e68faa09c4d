import calendar
from datetime import date, timedelta
from typing import Any

from django import forms
from django.db.models import QuerySet

from faceweb.attendance.models import DaysOff, Meeting, Slot, Status
from faceweb.attendance.timetable import days_of
from faceweb.core.forms import DateInput, TimeInput
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person

LONGEST = timedelta(days=731)


class DaysForm(forms.Form):
    """A first day, and a last one that may be left out."""

    first_day = forms.DateField(widget=DateInput())
    last_day = forms.DateField(widget=DateInput(), required=False, help_text="Leave it empty for a single day.")

    def clean_first_day(self) -> date:
        day: date = self.cleaned_data["first_day"]
        if not 2000 <= day.year <= 2200:
            raise forms.ValidationError("Check the year.")
        return day

    def clean_last_day(self) -> date | None:
        first, last = self.cleaned_data.get("first_day"), self.cleaned_data["last_day"]
        if first and last and not first <= last <= first + LONGEST:
            raise forms.ValidationError("It must be after the first day, and within two years of it.")
        return last or first


class SlotForm(DaysForm, forms.ModelForm[Slot]):
    weekdays = forms.TypedMultipleChoiceField(
        label="Every week on",
        choices=list(enumerate(calendar.day_abbr)),
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Tick none for a meeting that happens once.",
    )

    class Meta:
        model = Slot
        fields = ["title", "starts", "ends", "weekdays", "first_day", "last_day", "opens_early", "late_after"]
        widgets = {"starts": TimeInput(), "ends": TimeInput()}

    def clean(self) -> None:
        if self.errors:
            return
        slot = Slot(**self.cleaned_data)
        if not slot.weekdays and slot.first_day != slot.last_day:
            self.add_error("weekdays", "Tick the weekdays, or leave the last day empty.")
        elif not days_of(slot):
            self.add_error("last_day", "None of the ticked weekdays falls within these days.")
        if slot.starts == slot.ends:
            self.add_error("ends", "It must differ from the start.")


class DaysOffForm(DaysForm, forms.ModelForm[DaysOff]):
    class Meta:
        model = DaysOff
        fields = ["reason", "first_day", "last_day"]


class ExcuseForm(DaysForm):
    reason = forms.CharField(max_length=200)


class MarksForm(forms.Form):
    status = forms.ChoiceField(choices=[*Status.choices, ("", "Clear")], required=False)
    reason = forms.CharField(max_length=200, required=False)


class PeriodForm(forms.Form):
    since = forms.DateField(label="From", widget=DateInput(), required=False)
    until = forms.DateField(label="To", widget=DateInput(), required=False)
    below = forms.IntegerField(label="Only those below, %", min_value=1, max_value=100, required=False)

    def meetings(self, gallery: Gallery) -> QuerySet[Meeting]:
        self.is_valid()
        since, until = self.cleaned_data.get("since") or date.min, self.cleaned_data.get("until") or date.max
        return gallery.meetings.filter(cancelled=False, day__range=(since, until))


class CorrectionForm(forms.Form):
    person = forms.ModelChoiceField(
        Person.objects.none(), label="It is really", required=False, empty_label="Not a member"
    )
    add_to_photos = forms.BooleanField(label="Add this face to their photos", required=False)

    def __init__(self, data: Any, people: QuerySet[Person]) -> None:
        super().__init__(data)
        field: Any = self.fields["person"]
        field.queryset, field.label_from_instance = people, lambda person: f"{person.name} ({person.code})"
