"""Putting people in the groups that a class list gives them."""

from collections import defaultdict
from collections.abc import Mapping

from faceweb.accounts.models import User
from faceweb.core.names import folded
from faceweb.galleries.models import Gallery, GroupMembership
from faceweb.galleries.signals import groups_changed
from faceweb.people.models import Person


def add(gallery: Gallery, wanted: Mapping[Person, list[str]], by: User | None) -> None:
    """Missing groups are made. Nobody leaves a group, and changes that are planned for later stay."""
    groups, today = {group.sort_name: group for group in gallery.groups.all()}, gallery.today()
    periods = GroupMembership.objects.filter(group__gallery=gallery).not_ended(today)
    present = set(periods.values_list("group", "person"))
    joining = defaultdict(set)
    for person, names in wanted.items():
        for name in names:
            if folded(name) not in groups:
                groups[folded(name)] = gallery.groups.create(name=name)
            if (groups[folded(name)].pk, person.pk) not in present:
                joining[groups[folded(name)]].add(person.pk)
    for group, people in joining.items():
        group.memberships.filter(person__in=people, cancelled=True).delete()
        GroupMembership.objects.bulk_create(GroupMembership(group=group, person_id=pk, since=today) for pk in people)
    if joining:
        groups_changed.send(None, gallery=gallery, since=today, by=by, newcomers=set().union(*joining.values()))
