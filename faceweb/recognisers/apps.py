from django.apps import AppConfig


class RecognisersConfig(AppConfig):
    name = "faceweb.recognisers"

    def ready(self) -> None:
        from faceweb.recognisers import receivers  # noqa: F401
