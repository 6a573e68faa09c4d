from django.apps import AppConfig


class HistoryConfig(AppConfig):
    name = "faceweb.history"

    def ready(self) -> None:
        from faceweb.history import receivers  # noqa: F401
