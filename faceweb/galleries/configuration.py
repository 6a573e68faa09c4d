"""Making a gallery, and changing its settings."""

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Least

from faceweb.accounts.models import User
from faceweb.galleries.models import AUTOMATIC, Gallery, GroupMembership
from faceweb.galleries.signals import members_changed, settings_changed


@transaction.atomic
def save_gallery(gallery: Gallery, by: User | None, *, tried: bool = False) -> str:
    """A paper's method is far weaker, so a switch to one is held back until it has been `tried` on this gallery.

    Returns the method that was held back, if any. The caller starts its trial.
    """
    before = Gallery.objects.filter(pk=gallery.pk).first()
    present, held_back = before.method if before else AUTOMATIC, ""
    if gallery.method != present and gallery.wanted_method.from_paper and not tried:
        held_back, gallery.method = gallery.method, present
    gallery.save()
    settings_changed.send(None, gallery=gallery, by=by)
    if before and gallery.today() < before.today():
        # In the new time zone it is still yesterday. Whoever joined today must not have to wait a day.
        for periods in (gallery.memberships, GroupMembership.objects.filter(group__gallery=gallery)):
            periods.filter(since__lte=before.today(), cancelled=False).update(since=Least(F("since"), gallery.today()))
        members_changed.send(None, gallery=gallery, since=gallery.today(), by=by)
    return held_back
