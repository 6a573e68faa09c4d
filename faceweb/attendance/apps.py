from django.apps import AppConfig


class AttendanceConfig(AppConfig):
    name = "faceweb.attendance"

    def ready(self) -> None:
        from faceweb.attendance import receivers  # noqa: F401
