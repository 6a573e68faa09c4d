from datetime import date, datetime, time, timedelta
from typing import Any

import django_filters
from django.db.models import Q, QuerySet
from django.utils import timezone

from faceweb.core.forms import DateInput
from faceweb.galleries.models import Gallery
from faceweb.history.models import Camera, Sighting
from faceweb.people.models import Person

RESULTS = {"named": Q(person__isnull=False), "unknown": Q(person=None), "corrected": Q(corrected=True)}


def _midnight(day: date, later: int = 0) -> datetime:
    day = min(max(day, date(1970, 1, 2)), date(9000, 1, 1))
    return timezone.make_aware(datetime.combine(day + timedelta(later), time()))


class SightingFilter(django_filters.FilterSet):  # type: ignore[misc]
    person = django_filters.CharFilter(method="by_person", label="Person's name or id")
    gallery = django_filters.ModelChoiceFilter(to_field_name="slug", empty_label="All", queryset=Gallery.objects.none())
    camera = django_filters.ModelChoiceFilter(empty_label="All", queryset=Camera.objects.none())
    since = django_filters.DateFilter(method="from_day", label="From", widget=DateInput())
    until = django_filters.DateFilter(method="to_day", label="To", widget=DateInput())
    result = django_filters.ChoiceFilter(
        method="by_result", label="Result", empty_label="All", choices=[(name, name.title()) for name in RESULTS]
    )
    before = django_filters.ModelChoiceFilter(method="older_than", queryset=Sighting.objects.none())

    def __init__(self, data: Any, galleries: QuerySet[Gallery]) -> None:
        ids = list(galleries.values_list("pk", flat=True))
        # With every gallery allowed, no condition leaves the database free to walk the index by time.
        allowed = Q() if len(ids) == Gallery.objects.count() else Q(gallery__in=ids)
        super().__init__(data, Sighting.objects.filter(allowed))
        self.filters["gallery"].queryset = galleries
        self.filters["before"].queryset = self.queryset
        self.filters["camera"].queryset = Camera.objects.filter(gallery__in=ids)

    def by_person(self, sightings: QuerySet[Sighting], name: str, value: str) -> QuerySet[Sighting]:
        people = Person.objects.filter(Q(code=value) | Q(name__icontains=value))
        return sightings.filter(person__in=list(people.values_list("pk", flat=True)))

    def from_day(self, sightings: QuerySet[Sighting], name: str, value: date) -> QuerySet[Sighting]:
        return sightings.filter(at__gte=_midnight(value))

    def to_day(self, sightings: QuerySet[Sighting], name: str, value: date) -> QuerySet[Sighting]:
        return sightings.filter(at__lt=_midnight(value, later=1))

    def older_than(self, sightings: QuerySet[Sighting], name: str, value: Sighting) -> QuerySet[Sighting]:
        return sightings.filter(at__lte=value.at).exclude(at=value.at, pk__gte=value.pk)

    def by_result(self, sightings: QuerySet[Sighting], name: str, value: str) -> QuerySet[Sighting]:
        return sightings.filter(RESULTS[value])
