from typing import Any

from django.dispatch import receiver

from faceweb.accounts.models import User
from faceweb.galleries.models import Gallery
from faceweb.galleries.signals import settings_changed
from faceweb.schedule import closures, timetable


@receiver(settings_changed)
def on_settings_changed(gallery: Gallery, by: User | None, **_: Any) -> None:
    timetable.follow_settings(gallery, by)
    closures.follow_holidays(gallery, by)
