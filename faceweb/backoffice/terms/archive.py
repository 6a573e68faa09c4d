"""Keeping a gallery only to be read, and bringing it back."""

from datetime import date, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from faceweb.accounts.models import AuditEntry, User, audit
from faceweb.core.errors import RefusedError
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery, Membership
from faceweb.galleries.signals import members_changed
from faceweb.schedule.closures import set_cause

DAY = timedelta(days=1)


@transaction.atomic
def archive(gallery: Gallery, by: User | None) -> None:
    """Its members leave, and its coming meetings are cancelled. All that happened stays as it is."""
    gallery = Gallery.objects.select_for_update().get(pk=gallery.pk)
    if gallery.archived:
        return
    now, today = timezone.now(), gallery.today()
    if meeting := gallery.meetings.open_at(now).filter(held=True, starts__lte=now).first():
        raise RefusedError(_("“%(meeting)s” is under way. Finish it first.") % {"meeting": meeting})
    set_cause(gallery.meetings.not_over(now), "in_archive", True, by, gettext_noop("The gallery was archived."))
    # Memberships go by the day, and those who missed today's meeting must stay absent from it.
    met_today = gallery.meetings.held().filter(day=today).exists()
    first_day_away = today + DAY if met_today else today
    running = gallery.memberships.not_ended(today)
    periods = {each.pk: [each.since.isoformat(), each.until and each.until.isoformat()] for each in running}
    running.filter(since__gte=first_day_away).update(cancelled=True, since=today, until=today)
    running.update(until=first_day_away - DAY)
    Gallery.objects.filter(pk=gallery.pk).update(archived=today, archived_periods=periods)
    gallery.refresh_from_db()
    members_changed.send(None, gallery=gallery, since=first_day_away, by=by)
    audit(by, AuditEntry.Action.GALLERY, f"Gallery {gallery.pk} was archived.")


@transaction.atomic
def bring_back(gallery: Gallery, by: User | None) -> int:
    """Undo `archive`. Returns how many members stay out, because only an administrator may add them by now."""
    gallery = Gallery.objects.select_for_update().get(pk=gallery.pk)
    if not (since := gallery.archived):
        return 0
    ended = list(gallery.memberships.filter(pk__in=gallery.archived_periods))
    addable = set(policy.people_addable_by(by).values_list("pk", flat=True))
    for period in ended:
        if period.person_id in addable:
            _resume(period, *gallery.archived_periods[str(period.pk)])
    Gallery.objects.filter(pk=gallery.pk).update(archived=None, archived_periods={})
    gallery.refresh_from_db()
    set_cause(gallery.meetings.all(), "in_archive", False, by, gettext_noop("The gallery was brought back."))
    members_changed.send(None, gallery=gallery, since=since, by=by)
    audit(by, AuditEntry.Action.GALLERY, f"Gallery {gallery.pk} was brought back from the archive.")
    return len({period.person_id for period in ended} - addable)


def _resume(period: Membership, since: str, until: str | None) -> None:
    """Unless it has been given another period meanwhile, as a merge can do."""
    if period.cancelled:
        period.since, period.cancelled = date.fromisoformat(since), False
    period.until = date.fromisoformat(until) if until else None
    others = Membership.objects.filter(gallery=period.gallery_id, person=period.person_id).exclude(pk=period.pk)
    if not others.not_ended(period.since).filter(since__lte=period.until or date.max).exists():
        period.save()


def last_members(gallery: Gallery) -> set[int]:
    """Its members now, or when it was archived."""
    is_last = Q(pk__in=gallery.archived_periods) | Q(person__in=gallery.roster())
    return set(gallery.memberships.filter(is_last).values_list("person", flat=True))
