from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from faceweb.attendance import timetable
from faceweb.galleries.models import Gallery


@receiver(post_save, sender=Gallery)
def follow_time_zone(instance: Gallery, **_: Any) -> None:
    for slot in instance.slots.all():
        timetable.schedule(slot)
