from django.apps import AppConfig


class ApiConfig(AppConfig):
    name = "faceweb.api"

    def ready(self) -> None:
        from faceweb.api.webhooks import receivers  # noqa: F401
