from datetime import UTC, datetime, time, timedelta
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from faceweb.attendance.decisions import Times
from faceweb.attendance.models import Decision, Leave, Status
from faceweb.core.forms import DaysForm, TimeInput
from faceweb.galleries.models import Gallery
from faceweb.galleries.namesakes import distinct_name
from faceweb.people.models import Person
from faceweb.schedule.models import Meeting

MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)
NEARBY_DAYS = range(-1, 4)  # from the meeting's day: enough for the longest shift, with an early start and overtime
MAX_ID = 2**62


class LeaveForm(DaysForm, forms.ModelForm[Leave]):
    class Meta:
        model = Leave
        fields = ["first_day", "last_day", "reason"]
        labels = {"reason": _("Reason")}


class MarksForm(forms.Form):
    status = forms.ChoiceField(choices=Status.choices, required=False)  # none clears the mark
    reason = forms.CharField(max_length=200, required=False)


class OneMarkForm(forms.Form):
    person = forms.IntegerField(min_value=1, max_value=MAX_ID)
    status = forms.ChoiceField(choices=Status.choices)


class TimesForm(forms.Form):
    """It asks for times of day, and works out their dates, also for a night shift."""

    since = forms.TimeField(label=_("Arrived at"), required=False, widget=TimeInput())
    until = forms.TimeField(label=_("Left at"), required=False, widget=TimeInput())
    breaks = forms.IntegerField(label=_("Breaks, in minutes"), required=False, min_value=0, max_value=DAY // MINUTE)
    reason = forms.CharField(label=_("Reason"), max_length=200)

    def __init__(self, data: Any, meeting: Meeting, standing: Decision | None, seen: datetime | None) -> None:
        """`seen` is when a camera first saw them."""
        super().__init__(data)
        self._meeting, self._seen = meeting, seen
        if standing:
            self.initial = {
                "since": standing.since and standing.since.astimezone(meeting.gallery.zone).time(),
                "until": standing.until and standing.until.astimezone(meeting.gallery.zone).time(),
                "breaks": None if standing.breaks is None else standing.breaks // MINUTE,
            }

    def clean(self) -> None:
        if not self.errors and self.times == Times():
            raise forms.ValidationError(_("Give at least one time. To go back to the cameras' times, press Undo."))

    @property
    def times(self) -> Times:
        arrived, left, minutes = (self.cleaned_data[name] for name in ("since", "until", "breaks"))
        since = arrived and min(self._on_nearby_days(arrived), key=self._distance_from_meeting)
        arrival = since or self._seen or self._meeting.starts
        until = left and next((each for each in self._on_nearby_days(left) if each >= arrival), arrival)
        return Times(since, until, None if minutes is None else minutes * MINUTE)

    def _on_nearby_days(self, clock: time) -> list[datetime]:
        days = (self._meeting.day + number * DAY for number in NEARBY_DAYS)
        return [datetime.combine(day, clock, self._meeting.gallery.zone).astimezone(UTC) for day in days]

    def _distance_from_meeting(self, moment: datetime) -> timedelta:
        return max(self._meeting.starts - moment, moment - self._meeting.ends, timedelta())


class CorrectionForm(forms.Form):
    person = forms.ModelChoiceField(
        Person.objects.none(), label=_("It is really"), required=False, empty_label=_("Not a member")
    )
    add_to_photos = forms.BooleanField(
        label=_("Add this face to their photos"), help_text=_("They must have allowed learning."), required=False
    )
    confirmed = forms.BooleanField(label=_("Add it even if it looks like someone else"), required=False)

    def __init__(self, data: Any, people: QuerySet[Person], namesakes: dict[int, str]) -> None:
        super().__init__(data)
        field: Any = self.fields["person"]
        field.queryset, field.label_from_instance = people, lambda person: distinct_name(person, namesakes)


class ContestForm(forms.Form):
    status = forms.ChoiceField(
        label=_("It should be"), choices=[each for each in Status.choices if each[0] != Status.ABSENT]
    )
    reason = forms.CharField(label=_("Reason"), max_length=200, help_text=_("The gallery's staff will read this."))


class AskLeaveForm(DaysForm):
    galleries = forms.ModelMultipleChoiceField(
        Gallery.objects.none(), label=_("Leave from"), widget=forms.CheckboxSelectMultiple
    )
    reason = forms.CharField(
        label=_("Reason"), max_length=200, help_text=_("The staff of those galleries will read this.")
    )

    def __init__(self, data: Any, galleries: QuerySet[Gallery]) -> None:
        super().__init__(data, initial={"galleries": galleries})
        field: Any = self.fields["galleries"]
        field.queryset = galleries


class AnswerForm(forms.Form):
    request = forms.IntegerField(min_value=1, max_value=MAX_ID)
    words = forms.CharField(max_length=200, required=False)
