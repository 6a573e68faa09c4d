from collections.abc import Collection
from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from faceweb.galleries.models import Gallery
from faceweb.history.models import Snapshot
from faceweb.people.signals import Change, people_changed


@receiver(people_changed)
def forget_snapshots(people: Collection[int], change: Change, **_: Any) -> None:
    if change == Change.FORGOTTEN:
        Snapshot.objects.filter(sighting__person__in=people).delete()
        # Any unknown face in their galleries might be theirs.
        Snapshot.objects.filter(sighting__person=None, sighting__gallery__members__in=people).delete()


@receiver(post_save, sender=Gallery)
def forget_unknown_faces(instance: Gallery, **_: Any) -> None:
    if not instance.keep_unknown_faces:
        Snapshot.objects.filter(sighting__person=None, sighting__gallery=instance).delete()
