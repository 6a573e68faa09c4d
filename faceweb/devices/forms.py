from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.core.names import folded
from faceweb.devices.models import Key, Room


class KeyForm(forms.Form):
    name = forms.CharField(max_length=60, label=gettext_lazy("What is it for?"))
    scope = forms.ChoiceField(
        label=gettext_lazy("It may"), choices=[(scope.value, scope.label) for scope in Key.FOR_PROGRAMS]
    )


class KioskForm(forms.Form):
    name = forms.CharField(
        max_length=60, label=gettext_lazy("Where will it stand?"), initial=gettext_lazy("Front door")
    )


class RoomForm(forms.ModelForm[Room]):
    class Meta:
        model = Room
        fields = ["name"]
        labels = {"name": gettext_lazy("Name")}

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if Room.objects.filter(sort_name=folded(name)).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError(_("There is already a room of this name."))
        return name


class FixedCameraForm(forms.Form):
    name = forms.CharField(max_length=60, label=gettext_lazy("Where is it?"))
