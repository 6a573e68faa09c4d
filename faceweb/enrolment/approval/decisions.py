"""Approving and rejecting photos, and telling their owners."""

from collections import Counter

from django.conf import settings
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext as _

from faceweb.accounts.models import User
from faceweb.core.errors import RefusedError
from faceweb.enrolment.models import PhotoReview
from faceweb.galleries import policy
from faceweb.people.models import Person, Photo, PhotoQuerySet
from faceweb.runtime import mail


def waiting_for(user: User) -> PhotoQuerySet:
    return Photo.objects.filter(approved=False, person__in=policy.people_managed_by(user))


@transaction.atomic
def decide(photos: PhotoQuerySet, *, approve: bool, record_link: str, reason: str = "") -> int:
    """Returns how many were still waiting. A photo that a colleague has approved meanwhile is left alone."""
    reason = "" if approve else " ".join(reason.replace("\0", "").split())
    if len(reason) > PhotoReview.MAX_REASON_LENGTH:
        raise RefusedError(
            _("Give a reason of at most %(limit)s characters.") % {"limit": PhotoReview.MAX_REASON_LENGTH}
        )
    waiting = Photo.objects.filter(pk__in=photos.filter(approved=False).locked_ids())
    counts = Counter(waiting.values_list("person", flat=True))
    if approve:
        waiting.approve()
    else:
        waiting.discard()
    for person in Person.objects.filter(pk__in=counts).select_related("user"):
        outcome = {"approved": approve, "count": counts[person.pk], "reason": reason}
        review, _created = PhotoReview.objects.update_or_create(person=person, defaults=outcome)
        _tell(person, review, record_link)
    return counts.total()


def _tell(person: Person, review: PhotoReview, link: str) -> None:
    address = person.email or (person.user.email if person.user else "")
    if not (settings.SENDS_EMAIL and address):
        return
    with translation.override(person.language):
        subject = _("Your photos were approved") if review.approved else _("Your photos were not approved")
        body = render_to_string("enrolment/photos_reviewed.txt", {"person": person, "review": review, "link": link})
    mail.compose(address, subject, body, about=person.uuid).save()
