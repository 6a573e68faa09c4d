from collections import defaultdict
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import django_filters
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from faceweb.core.forms import DateInput
from faceweb.galleries.models import Gallery
from faceweb.history.models import Camera, Sighting
from faceweb.people.models import Person

RESULTS = {
    "named": Q(person__isnull=False, failure=""),
    "unknown": Q(person=None),
    "corrected": Q(corrected=True),
    "failed": ~Q(failure=""),
}
RESULT_LABELS = {
    "named": _("Recognised"),
    "unknown": _("Unknown"),
    "corrected": _("Corrected"),
    "failed": _("Failed attempt"),
}


def _midnight(day: date, zone: str, later: int = 0) -> datetime:
    day = min(max(day, date(1970, 1, 2)), date(9000, 1, 1))
    return datetime.combine(day + timedelta(later), time(), ZoneInfo(zone))


class SightingFilter(django_filters.FilterSet):  # type: ignore[misc]
    person = django_filters.CharFilter(method="by_person", label=_("Name or id"))
    gallery = django_filters.ModelChoiceFilter(
        label=_("Gallery"), to_field_name="slug", empty_label=_("All"), queryset=Gallery.objects.none()
    )
    camera = django_filters.ModelChoiceFilter(label=_("Camera"), empty_label=_("All"), queryset=Camera.objects.none())
    since = django_filters.DateFilter(method="from_day", label=_("From"), widget=DateInput())
    until = django_filters.DateFilter(method="to_day", label=_("To"), widget=DateInput())
    result = django_filters.ChoiceFilter(
        method="by_result", label=_("Result"), empty_label=_("All"), choices=list(RESULT_LABELS.items())
    )
    before = django_filters.ModelChoiceFilter(method="older_than", queryset=Sighting.objects.none())

    def __init__(self, data: Any, galleries: QuerySet[Gallery]) -> None:
        self._by_zone = defaultdict(list)
        for pk, zone in galleries.values_list("pk", "time_zone"):
            self._by_zone[zone].append(pk)
        ids = [pk for each in self._by_zone.values() for pk in each]
        # With every gallery allowed, no condition leaves the database free to walk the index by time.
        allowed = Q() if len(ids) == Gallery.objects.count() else Q(gallery__in=ids)
        super().__init__(data, Sighting.objects.filter(allowed))
        self.filters["gallery"].queryset = galleries
        self.filters["before"].queryset = self.queryset
        self.filters["camera"].queryset = Camera.objects.filter(gallery__in=ids)

    def by_person(self, sightings: QuerySet[Sighting], name: str, value: str) -> QuerySet[Sighting]:
        people = Person.objects.named(value).order_by()
        return sightings.filter(person__in=list(people.values_list("pk", flat=True)))

    def from_day(self, sightings: QuerySet[Sighting], name: str, value: date) -> QuerySet[Sighting]:
        return sightings.filter(self._in_each_zone("at__gte", value))

    def to_day(self, sightings: QuerySet[Sighting], name: str, value: date) -> QuerySet[Sighting]:
        return sightings.filter(self._in_each_zone("at__lt", value, later=1))

    def _in_each_zone(self, lookup: str, day: date, later: int = 0) -> Q:
        """A row is shown in its own gallery's time zone, so that is where its day begins and ends."""
        midnights = {zone: _midnight(day, zone, later) for zone in self._by_zone}
        if not midnights:
            return Q()
        # The widest bound stands alone too, so that the database can use the index by time.
        widest = Q((lookup, (min if lookup == "at__gte" else max)(midnights.values())))
        exact = [Q((lookup, moment), gallery__in=self._by_zone[zone]) for zone, moment in midnights.items()]
        return widest & Q(*exact, _connector=Q.OR) if len(exact) > 1 else widest

    def older_than(self, sightings: QuerySet[Sighting], name: str, value: Sighting) -> QuerySet[Sighting]:
        return sightings.filter(at__lte=value.at).exclude(at=value.at, pk__gte=value.pk)

    def by_result(self, sightings: QuerySet[Sighting], name: str, value: str) -> QuerySet[Sighting]:
        return sightings.filter(RESULTS[value])
