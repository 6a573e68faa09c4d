"""Making a gallery, and changing its settings."""

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Least

from faceweb.accounts.models import User
from faceweb.galleries.models import Gallery, GroupMembership
from faceweb.galleries.signals import members_changed, settings_changed


@transaction.atomic
def save_gallery(gallery: Gallery, by: User | None) -> None:
    before = Gallery.objects.filter(pk=gallery.pk).first()
    gallery.save()
    settings_changed.send(None, gallery=gallery, by=by)
    if before and gallery.today() < before.today():
        # In the new time zone it is still yesterday. Whoever joined today must not have to wait a day.
        for periods in (gallery.memberships, GroupMembership.objects.filter(group__gallery=gallery)):
            periods.filter(since__lte=before.today(), cancelled=False).update(since=Least(F("since"), gallery.today()))
        members_changed.send(None, gallery=gallery, since=gallery.today(), by=by)
