"""Training starts by itself, whoever changed what."""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.signals import post_delete, post_save, pre_save
from django.dispatch import receiver

from faceweb.galleries.models import Gallery, Membership
from faceweb.people.signals import Change, people_changed
from faceweb.recognisers import jobs, training
from faceweb.runtime import database


@receiver(people_changed)
def on_people_changed(people: Collection[int], change: Change, **_: Any) -> None:
    galleries = set(Membership.objects.filter(person__in=people).values_list("gallery", flat=True))
    if change == Change.FORGOTTEN:
        for gallery in training.drop_models_of(set(people)):
            jobs.request(gallery.pk)
        transaction.on_commit(database.scrub)
    if change == Change.FACE_DATA:
        for gallery_id in sorted(galleries):
            jobs.request(gallery_id)
    else:
        Gallery.objects.filter(pk__in=galleries).touch()


@receiver(post_save, sender=Gallery)
def on_gallery_saved(instance: Gallery, **_: Any) -> None:
    jobs.request(instance.pk)


@receiver([post_save, post_delete], sender=Membership)
def on_membership_changed(instance: Membership, origin: object = None, **_: Any) -> None:
    gallery_is_going = (origin.model if isinstance(origin, QuerySet) else type(origin)) is Gallery
    if not gallery_is_going:
        jobs.request(instance.gallery_id)


@receiver(pre_save, sender=Membership)
def on_membership_moving(instance: Membership, **_: Any) -> None:
    for left in Gallery.objects.filter(memberships=instance.pk or 0).exclude(pk=instance.gallery_id):
        jobs.request(left.pk)
