from contextlib import suppress

import httpx2
from django import forms
from django.utils.translation import gettext_lazy as _

from faceweb.api.models import Event, Webhook
from faceweb.api.webhooks.addresses import is_allowed
from faceweb.galleries.models import Gallery

EVENTS = [Event.MARK_CHANGED, Event.MEETING_CLOSED]
MAX_PORT = 65535
NOT_AN_ADDRESS = _("Enter a whole address that starts with https:// or http://.")
NOT_PUBLIC = _("This address is not public. To allow it, set FACEWEB_WEBHOOKS_ALLOW_PRIVATE=true on the server.")


class WebhookForm(forms.ModelForm[Webhook]):
    gallery = forms.ModelChoiceField(
        Gallery.objects.filter(archived=None), label=_("Gallery"), required=False, empty_label=_("All galleries")
    )
    events = forms.MultipleChoiceField(
        label=_("Events"),
        choices=[(event.value, event.label) for event in EVENTS],
        widget=forms.CheckboxSelectMultiple,
    )

    class Meta:
        model = Webhook
        fields = ["url", "gallery", "events"]
        widgets = {"url": forms.URLInput}
        help_texts = {"url": _("Messages hold names and marks, so use https:// if you can.")}

    def clean_url(self) -> str:
        text: str = self.cleaned_data["url"]
        try:
            url = httpx2.URL(text)
            host = url.host
        except (httpx2.InvalidURL, UnicodeError):
            raise forms.ValidationError(NOT_AN_ADDRESS) from None
        if url.scheme not in ("http", "https") or not host or " " in text or not 0 <= (url.port or 0) <= MAX_PORT:
            raise forms.ValidationError(NOT_AN_ADDRESS)
        with suppress(ValueError):  # A name is checked each time that it is looked up.
            if not is_allowed("127.0.0.1" if host == "localhost" else host):
                raise forms.ValidationError(NOT_PUBLIC)
        return text
