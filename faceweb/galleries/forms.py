from django import forms

from faceweb.galleries.models import Gallery


class NewGalleryForm(forms.ModelForm[Gallery]):
    class Meta:
        model = Gallery
        fields = ["name", "time_zone"]
