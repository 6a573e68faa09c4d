from datetime import date, timedelta
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from faceweb.core.forms import DateInput
from faceweb.galleries.models import Gallery, Group
from faceweb.reports.selection import Selection


class SelectionForm(forms.Form):
    since = forms.DateField(label=_("From"), widget=DateInput(), required=False)
    until = forms.DateField(label=_("To"), widget=DateInput(), required=False)
    group = forms.ModelChoiceField(Group.objects.none(), label=_("Group"), required=False, empty_label=_("All"))
    current = forms.BooleanField(required=False)
    below = forms.IntegerField(label=_("Only rates below (%)"), min_value=1, max_value=100, required=False)

    def __init__(self, gallery: Gallery, data: Any) -> None:
        super().__init__(data)
        self.gallery = gallery
        field: Any = self.fields["group"]
        field.queryset = gallery.groups.all()

    def selection(self) -> Selection:
        """A filter that is wrong shows its error, and is left out."""
        self.is_valid()
        return Selection(self.gallery, **{name: value for name, value in self.cleaned_data.items() if value})


class MonthForm(forms.Form):
    month = forms.DateField(input_formats=["%Y-%m"], required=False)

    def days(self, today: date) -> list[date]:
        chosen = self.cleaned_data["month"] if self.is_valid() else None
        first = (chosen if chosen and 2000 <= chosen.year <= 2200 else today).replace(day=1)
        return [day for day in (first + timedelta(days=number) for number in range(31)) if day.month == first.month]


class ThresholdForm(forms.ModelForm[Gallery]):
    class Meta:
        model = Gallery
        fields = ["threshold"]
        labels = {"threshold": _("Required attendance (%)")}
        help_texts = {"threshold": ""}


class WarningForm(forms.Form):
    note = forms.CharField(
        label=_("Add a message (optional)"), required=False, max_length=2000, widget=forms.Textarea({"rows": 3})
    )
