from django.apps import AppConfig


class ScheduleConfig(AppConfig):
    name = "faceweb.schedule"

    def ready(self) -> None:
        from faceweb.schedule import receivers  # noqa: F401
