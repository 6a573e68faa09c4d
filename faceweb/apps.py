from django.apps import AppConfig


class FacewebConfig(AppConfig):
    name = "faceweb"

    def ready(self) -> None:
        from faceweb import checks  # noqa: F401
