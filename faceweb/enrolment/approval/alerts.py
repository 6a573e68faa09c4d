"""Telling staff that photos wait: at once the first time, and then at most once a day."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from faceweb.accounts.models import User
from faceweb.enrolment.approval.decisions import waiting_for
from faceweb.enrolment.models import PhotoAlert
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.runtime import mail

MIN_GAP = timedelta(days=1)


def note_new_photos(person: Person, link: str) -> None:
    """Administrators hear of them only if none of the person's staff can."""
    if not settings.SENDS_EMAIL:
        return
    galleries = policy.current_memberships(Gallery.objects.filter(archived=None)).filter(person=person)
    reachable = User.objects.filter(is_active=True, is_staff=True).exclude(email="")
    staff = reachable.filter(galleries__in=galleries.values("gallery")).distinct()
    for user in staff or reachable.filter(is_superuser=True):
        PhotoAlert.objects.update_or_create(user=user, defaults={"has_news": True, "link": link})
    send_due()


def send_due() -> None:
    now = timezone.now()
    due = PhotoAlert.objects.filter(Q(sent=None) | Q(sent__lte=now - MIN_GAP), has_news=True)
    for alert in due.select_related("user"):
        with transaction.atomic():
            if due.filter(pk=alert.pk).update(has_news=False) and _send(alert):
                PhotoAlert.objects.filter(pk=alert.pk).update(sent=now)


def _send(alert: PhotoAlert) -> bool:
    """The message names nobody, so no erasure needs to find it."""
    count = waiting_for(alert.user).values("person").distinct().count()
    if not (count and alert.user.email and alert.user.is_active):
        return False
    with translation.override(alert.user.language):
        body = render_to_string("enrolment/photos_waiting.txt", {"count": count, "link": alert.link})
        mail.compose(alert.user.email, _("Photos wait for your approval"), body).save()
    return True
