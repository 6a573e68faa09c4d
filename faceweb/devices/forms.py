from django import forms

from faceweb.devices.models import Key


class KeyForm(forms.Form):
    name = forms.CharField(max_length=60, label="What is it for?")
    scope = forms.ChoiceField(label="It may", choices=[(scope.value, scope.label) for scope in Key.FOR_PROGRAMS])


class KioskForm(forms.Form):
    name = forms.CharField(max_length=60, label="Where will it stand?", initial="Front door")
