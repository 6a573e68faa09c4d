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

# Within the transaction that drops them, so that cameras never lack a model. More would keep other writes waiting:
# those are fitted after the commit, and each such gallery names nobody until its turn.
MAX_REFITS_AT_ONCE = 8


@receiver(people_changed)
def on_people_changed(people: Collection[int], change: Change, **_: Any) -> None:
    galleries = set(Membership.objects.filter(person__in=people).values_list("gallery", flat=True))
    if change in (Change.FORGOTTEN, Change.UNLEARNT):
        dropped = training.drop_models_of(set(people))
        transaction.on_commit(database.scrub)
        if len(dropped) <= MAX_REFITS_AT_ONCE:
            jobs.replace_dropped(dropped)
        else:
            transaction.on_commit(lambda: jobs.replace_dropped(dropped), robust=True)
    if change == Change.FACE_DATA:
        for gallery_id in sorted(galleries):
            jobs.request(gallery_id)
    else:
        Gallery.objects.filter(pk__in=galleries).touch()


@receiver([settings_changed, members_changed])
def on_gallery_changed(gallery: Gallery, **_: Any) -> None:
    jobs.request(gallery.pk)
