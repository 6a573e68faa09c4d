from typing import Any

from django import forms
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.core.forms import DateTimeInput, DaysForm, TimeInput
from faceweb.devices.models import Room
from faceweb.galleries.models import Gallery, Group
from faceweb.schedule.models import MAX_LENGTH, DaysOff, Holiday, Meeting, Series, Slot
from faceweb.schedule.timetable import days_of


class GroupsForm(forms.Form):
    """Whom a meeting expects. A gallery without groups is not asked."""

    groups = forms.ModelMultipleChoiceField(
        Group.objects.none(),
        label=gettext_lazy("Who is expected"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=gettext_lazy("Tick no group to expect everyone."),
    )

    def __init__(self, gallery: Gallery, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["groups"]
        field.queryset = gallery.groups.all()


class RoomAndGroupsForm(GroupsForm):
    room = forms.ModelChoiceField(
        Room.objects.all(),
        label=gettext_lazy("Room"),
        required=False,
        empty_label=gettext_lazy("None"),
        help_text=gettext_lazy("The room's kiosks then check people in."),
    )


class SlotForm(RoomAndGroupsForm, DaysForm, forms.ModelForm[Slot]):
    weekdays = forms.TypedMultipleChoiceField(
        label=gettext_lazy("Every week on"),
        choices=WEEKDAYS_ABBR,
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=gettext_lazy("Tick none for a meeting that happens once."),
    )
    held_too = forms.BooleanField(
        label=gettext_lazy("Also change the meetings that were held before today"),
        required=False,
        help_text=gettext_lazy("Their marks are then worked out again."),
    )

    class Meta:
        model = Slot
        fields = [
            *("title", "starts", "ends", "weekdays", "first_day", "last_day"),
            *("opens_early", "late_after", "room", "groups"),
        ]
        labels = {"title": gettext_lazy("Title"), "starts": gettext_lazy("Starts"), "ends": gettext_lazy("Ends")}
        widgets = {"starts": TimeInput(), "ends": TimeInput()}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["last_day"].help_text = _("Needed if it happens every week.")
        if not self.instance.weekdays:
            self.initial["last_day"] = None

    def clean(self) -> None:
        if self.errors:
            return
        slot = Slot(**{name: self.cleaned_data[name] for name in ("first_day", "last_day", "weekdays")})
        if slot.weekdays and not self.data.get("last_day"):
            self.add_error("last_day", _("Give the last day of a meeting that happens every week."))
        elif not slot.weekdays and slot.first_day != slot.last_day:
            self.add_error("weekdays", _("Tick the weekdays, or leave the last day empty."))
        elif not days_of(slot):
            self.add_error("last_day", _("None of the ticked weekdays falls within these days."))
        if self.cleaned_data["starts"] == self.cleaned_data["ends"]:
            self.add_error("ends", _("It must differ from the start."))


class DaysOffForm(DaysForm, forms.ModelForm[DaysOff]):
    class Meta:
        model = DaysOff
        fields = ["reason", "first_day", "last_day"]
        labels = {"reason": gettext_lazy("Reason")}


class HolidayForm(DaysForm, forms.ModelForm[Holiday]):
    class Meta:
        model = Holiday
        fields = ["reason", "first_day", "last_day"]
        labels = {"reason": gettext_lazy("Reason")}


class SeriesForm(RoomAndGroupsForm, forms.ModelForm[Series]):
    class Meta:
        model = Series
        fields = ["opens_early", "late_after", "room", "groups"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["room"].help_text = _("For the meetings to which the file gives no room.")


class MeetingForm(RoomAndGroupsForm):
    title = forms.CharField(label=gettext_lazy("Title"), max_length=100)
    starts = forms.DateTimeField(label=gettext_lazy("Starts"), widget=DateTimeInput())
    ends = forms.DateTimeField(label=gettext_lazy("Ends"), widget=DateTimeInput())

    def __init__(self, meeting: Meeting, data: Any) -> None:
        initial = {name: getattr(meeting, name) for name in ("title", "starts", "ends", "room")}
        super().__init__(meeting.gallery, data, initial=initial | {"groups": meeting.groups.all()})
        self.meeting = meeting

    def clean(self) -> None:
        starts, ends = self.cleaned_data.get("starts"), self.cleaned_data.get("ends")
        if starts and starts.date() != self.meeting.day:
            self.add_error(
                "starts", _("Keep the day. For another day, cancel this meeting and add one to the timetable.")
            )
        elif starts and ends and not starts < ends <= starts + MAX_LENGTH:
            self.add_error("ends", _("It must be after the start, and within a day of it."))

    def details(self) -> dict[str, Any]:
        """It opens, and people are late, as long before and after the start as they were."""
        shift = self.cleaned_data["starts"] - self.meeting.starts
        late_after = self.meeting.late_after and self.meeting.late_after + shift
        given = {name: self.cleaned_data[name] for name in ("title", "starts", "ends", "room")}
        return given | {"opens": self.meeting.opens + shift, "late_after": late_after}
