from django.apps import AppConfig


class GalleriesConfig(AppConfig):
    name = "faceweb.galleries"

    def ready(self) -> None:
        from faceweb.galleries import receivers  # noqa: F401
