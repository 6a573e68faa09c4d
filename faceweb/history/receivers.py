from collections.abc import Collection
from typing import Any

from django.dispatch import receiver

from faceweb.galleries.models import Gallery, Membership
from faceweb.galleries.signals import settings_changed
from faceweb.history.models import Snapshot
from faceweb.people.signals import Change, people_changed


@receiver(people_changed)
def forget_snapshots(people: Collection[int], change: Change, **_: Any) -> None:
    if change == Change.FORGOTTEN:
        Snapshot.objects.filter(sighting__person__in=people).delete()
        # Any unknown face in their galleries might be theirs.
        galleries = Membership.objects.filter(person__in=people).values("gallery")
        Snapshot.objects.filter(sighting__person=None, sighting__gallery__in=galleries).delete()


@receiver(settings_changed)
def forget_unknown_faces(gallery: Gallery, **_: Any) -> None:
    if not gallery.keep_unknown_faces:
        Snapshot.objects.filter(sighting__person=None, sighting__gallery=gallery).delete()
