from typing import Any

from django import forms

from faceweb.people.models import Person

USUAL_WORDING = "They agreed that photos of their face are kept and used to take attendance."


def wording_field(**options: Any) -> forms.CharField:
    return forms.CharField(
        label="What was agreed",
        initial=USUAL_WORDING,
        max_length=2000,
        widget=forms.Textarea({"rows": 2}),
        help_text="It is recorded with the time and your account. Name the signed form, if there is one.",
        **options,
    )


class PersonForm(forms.ModelForm[Person]):
    class Meta:
        model = Person
        fields = ["name", "code", "email"]
        labels = {"email": "Email (optional)", "code": "Id (optional)"}


class NewPersonForm(PersonForm):
    consents = forms.BooleanField(label="This person has agreed to face recognition", required=False)
    wording = wording_field(required=False)

    def clean_wording(self) -> str:
        if self.cleaned_data.get("consents") and not self.cleaned_data["wording"]:
            raise forms.ValidationError("Say what they agreed to.")
        return str(self.cleaned_data["wording"])


class ConsentForm(forms.Form):
    wording = wording_field()


class UploadForm(forms.Form):
    file = forms.FileField(label="Roster or ZIP", widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.zip"}))
