from django.apps import AppConfig

from faceweb.privacy import scratch


class PrivacyConfig(AppConfig):
    name = "faceweb.privacy"

    def ready(self) -> None:
        scratch.remove_abandoned()
