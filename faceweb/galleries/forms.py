from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.core.forms import DayField
from faceweb.core.names import folded
from faceweb.galleries.models import Gallery, Group


class NewGalleryForm(forms.ModelForm[Gallery]):
    class Meta:
        model = Gallery
        fields = ["name", "time_zone", "check_out"]


class GroupForm(forms.ModelForm[Group]):
    since = DayField(
        label=gettext_lazy("From"),
        help_text=gettext_lazy("Meetings before this day expect whoever was in the group then."),
    )

    class Meta:
        model = Group
        fields = ["name"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["since"] = self.instance.gallery.today()

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if self.instance.gallery.groups.filter(sort_name=folded(name)).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError(_("There is already a group of this name."))
        return name
