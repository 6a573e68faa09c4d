from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class RecognisersConfig(AppConfig):
    name = "faceweb.recognisers"
    verbose_name = _("Recognition")

    def ready(self) -> None:
        from faceweb.recognisers import receivers  # noqa: F401
