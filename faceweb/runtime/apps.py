from django.apps import AppConfig


class RuntimeConfig(AppConfig):
    name = "faceweb.runtime"

    def ready(self) -> None:
        from faceweb.runtime import checks  # noqa: F401
