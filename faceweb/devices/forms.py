from django import forms

from faceweb.core.names import folded
from faceweb.devices.models import Key, Room


class KeyForm(forms.Form):
    name = forms.CharField(max_length=60, label="What is it for?")
    scope = forms.ChoiceField(label="It may", choices=[(scope.value, scope.label) for scope in Key.FOR_PROGRAMS])


class KioskForm(forms.Form):
    name = forms.CharField(max_length=60, label="Where will it stand?", initial="Front door")


class RoomForm(forms.ModelForm[Room]):
    class Meta:
        model = Room
        fields = ["name"]

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if Room.objects.filter(sort_name=folded(name)).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("There is already a room of this name.")
        return name


class FixedCameraForm(forms.Form):
    name = forms.CharField(max_length=60, label="Where does it hang?")
