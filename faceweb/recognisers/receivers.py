"""Training starts by itself, whoever changed what."""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.dispatch import receiver

from faceweb.galleries.models import Gallery, Membership
from faceweb.galleries.signals import members_changed, settings_changed
from faceweb.people.signals import Change, people_changed
from faceweb.recognisers import jobs, training
from faceweb.runtime import database


@receiver(people_changed)
def on_people_changed(people: Collection[int], change: Change, **_: Any) -> None:
    galleries = set(Membership.objects.filter(person__in=people).values_list("gallery", flat=True))
    if change in (Change.FORGOTTEN, Change.UNLEARNT):
        for gallery in training.drop_models_of(set(people)):
            jobs.request(gallery.pk)
        transaction.on_commit(database.scrub)
    if change == Change.FACE_DATA:
        for gallery_id in sorted(galleries):
            jobs.request(gallery_id)
    else:
        Gallery.objects.filter(pk__in=galleries).touch()


@receiver([settings_changed, members_changed])
def on_gallery_changed(gallery: Gallery, **_: Any) -> None:
    jobs.request(gallery.pk)
