"""Joining and leaving galleries and groups."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, timedelta
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from faceweb.accounts.models import User
from faceweb.core.errors import RefusedError
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery, Group, GroupMembership, Membership
from faceweb.galleries.signals import groups_changed, members_changed
from faceweb.people.models import Person

DAY = timedelta(days=1)


@transaction.atomic
def add_new(gallery: Gallery, person: Person, by: policy.Actor) -> Person:
    """Save someone who is new to the site, as a member from today."""
    gallery.check_not_archived()
    person.save()
    gallery.memberships.create(person=person)
    _announce(gallery, gallery.today(), by, [person.pk], newcomers=[person.pk])
    return person


@transaction.atomic
def join(gallery: Gallery, people: Collection[int], by: policy.Actor, since: date | None = None) -> None:
    """Whoever comes back gets a new period, so the time away is not held against them."""
    gallery.check_not_archived()
    _check_addable(people, by)
    since = since or gallery.today()
    newcomers = _newcomers(gallery, people, since)
    _start_periods(Membership, {"gallery": gallery}, people, since)
    _announce(gallery, since, by, people, newcomers)


@transaction.atomic
def leave(gallery: Gallery, people: Collection[int], by: policy.Actor) -> None:
    """From today they are neither expected nor named. Their marks stay."""
    _end_periods(Membership, {"gallery": gallery}, people, gallery.today())
    _announce(gallery, gallery.today(), by, people)


@transaction.atomic
def move(source: Gallery, target: Gallery, people: Collection[int], by: policy.Actor) -> None:
    """Each gallery goes by the date in its own time zone."""
    if source == target:
        raise RefusedError(_("They are in that gallery already."))
    join(target, people, by)
    leave(source, people, by)


def check_period(period: Membership, by: policy.Actor) -> None:
    """Refuse dates that overlap another period of the same person, or that take back someone else's member."""
    today = period.gallery.today()
    if not period.person_id:
        return
    period.gallery.check_not_archived()
    others = period.gallery.memberships.filter(person=period.person_id).exclude(pk=period.pk)
    if others.not_ended(period.since or today).filter(since__lte=period.until or date.max).exists():
        raise RefusedError(_("These days overlap another period of theirs in this gallery. Change that one instead."))
    if not period.until or period.until >= today - policy.RECENTLY_LEFT:
        _check_addable([period.person_id], by)


@transaction.atomic
def save_period(period: Membership, by: policy.Actor) -> None:
    """Set the days of one period outright, to correct the past or to plan ahead."""
    check_period(period, by)
    before = list(Membership.objects.filter(pk=period.pk).values_list("since", flat=True))
    period.cancelled = False
    period.save()
    _announce(period.gallery, min([period.since, *before]), by, [period.person_id])


@transaction.atomic
def delete_period(period: Membership, by: policy.Actor) -> None:
    period.gallery.check_not_archived()
    period.delete()
    _announce(period.gallery, period.since, by, [period.person_id])


@transaction.atomic
def set_group_members(group: Group, people: Collection[int], since: date, by: User | None) -> None:
    """From that day on, the group holds just these members."""
    roster = set(group.gallery.roster().values_list("pk", flat=True))
    newcomers = _newcomers(group, roster & set(people), since)
    _start_periods(GroupMembership, {"group": group}, roster & set(people), since)
    _end_periods(GroupMembership, {"group": group}, roster - set(people), since)
    groups_changed.send(None, gallery=group.gallery, since=since, by=by, newcomers=newcomers)


@transaction.atomic
def combine(kept: Person, double: Person) -> None:
    """Give one person the periods of their double. Periods that overlap or touch become one."""
    for kind, owner in ((Membership, "gallery_id"), (GroupMembership, "group_id")):
        periods: Any = kind.objects.filter(person__in=[kept, double])
        latest: dict[int, Any] = {}
        combined = list(periods.filter(cancelled=True))
        for period in periods.filter(cancelled=False).order_by("since"):
            previous = latest.get(getattr(period, owner))
            if previous and (previous.until is None or previous.until + DAY >= period.since):
                previous.until = previous.until and period.until and max(previous.until, period.until)
            else:
                latest[getattr(period, owner)] = period
                combined.append(period)
        periods.delete()
        for period in combined:
            period.person = kept
            period.save()


def groups_by_person(gallery: Gallery) -> defaultdict[int, list[Group]]:
    """The groups that each person is in, or will be."""
    found = defaultdict(list)
    periods = GroupMembership.objects.filter(group__gallery=gallery).not_ended(gallery.today())
    for period in periods.select_related("group").order_by("group__sort_name"):
        found[period.person_id].append(period.group)
    return found


def _check_addable(people: Collection[int], by: policy.Actor) -> None:
    if not set(people) <= set(policy.people_addable_by(by).filter(pk__in=people).values_list("pk", flat=True)):
        raise RefusedError(_("This person now belongs to another gallery. An administrator can add them."))


def _newcomers(whole: Gallery | Group, people: Collection[int], since: date) -> set[int]:
    return set(people) - set(whole.memberships.on(since).values_list("person", flat=True))


def _start_periods(kind: Any, owner: dict[str, Any], people: Collection[int], since: date) -> None:
    """Leave each person one open period that covers `since` and all later days."""
    theirs = kind.objects.filter(person__in=people, **owner)
    theirs.filter(cancelled=True).delete()
    touching = theirs.not_ended(since - DAY)
    first_days = dict.fromkeys(people, since)
    for person, began in touching.values_list("person", "since"):
        first_days[person] = min(first_days[person], began)
    touching.delete()
    kind.objects.bulk_create(kind(person_id=person, since=first_days[person], **owner) for person in set(people))


def _end_periods(kind: Any, owner: dict[str, Any], people: Collection[int], first_day_away: date) -> None:
    running = kind.objects.filter(person__in=people, **owner).not_ended(first_day_away)
    running.filter(since__gte=first_day_away).update(cancelled=True, since=first_day_away, until=first_day_away)
    running.update(until=first_day_away - DAY)


def _announce(
    gallery: Gallery, since: date, by: policy.Actor, people: Collection[int], newcomers: Collection[int] = ()
) -> None:
    user = by if isinstance(by, User) else None
    members_changed.send(None, gallery=gallery, since=since, by=user, people=people, newcomers=newcomers)
