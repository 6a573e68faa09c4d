from collections.abc import Callable
from datetime import date
from typing import Any, TypeVar

from drf_spectacular.utils import OpenApiExample, extend_schema_field, extend_schema_serializer
from rest_framework import serializers

Kind = TypeVar("Kind", bound=type[serializers.BaseSerializer[Any]])

PERSON_ID = "The person's id, such as a student number."
# Years beyond these would overflow when a day or a time zone's offset is added.
EARLIEST_DAY, LATEST_DAY = date(2, 1, 1), date(9998, 12, 31)


def example(*, answer: dict[str, Any] | None = None, request: dict[str, Any] | None = None) -> Callable[[Kind], Kind]:
    examples = [OpenApiExample("Answer", answer, response_only=True, status_codes=[200, 201, 202])] if answer else []
    examples += [OpenApiExample("Request", request, request_only=True)] if request else []
    return extend_schema_serializer(examples=examples)


def explained(**help_texts: str) -> dict[str, dict[str, Any]]:
    """For the `extra_kwargs` of a model's serializer."""
    return {name: {"help_text": text} for name, text in help_texts.items()}


def row_number(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**53, **options)


@extend_schema_field({"type": "string", "pattern": r"^(today|\d{4}-\d\d-\d\d)$"})
class DayField(serializers.DateField):
    def to_internal_value(self, value: Any) -> date:
        day: date = self.context["gallery"].today() if value == "today" else super().to_internal_value(value)
        return min(max(day, EARLIEST_DAY), LATEST_DAY)


class DaysFilter(serializers.Serializer[Any]):
    day = DayField(required=False, help_text="Only this day: `2027-03-01`, or `today` in the gallery's time zone.")
    since = DayField(required=False, help_text="Only this day and later ones.")
    until = DayField(required=False, help_text="Only this day and earlier ones.")

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        since, until = given.get("since", EARLIEST_DAY), given.get("until", LATEST_DAY)
        if day := given.get("day"):
            since, until = max(since, day), min(until, day)
        return given | {"since": since, "until": until}


class PersonAndDaysFilter(DaysFilter):
    person_id = serializers.CharField(required=False, max_length=64, help_text="Only this person.")


class DaysSerializer(serializers.Serializer[Any]):
    first_day = serializers.DateField()
    last_day = serializers.DateField(required=False, allow_null=True, help_text="Leave it out for a single day.")
