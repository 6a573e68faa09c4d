from typing import Any

from rest_framework import serializers

from faceweb.api.serializers.base import example, explained
from faceweb.galleries.models import Gallery, Group


@example(
    answer={
        "slug": "physics",
        "name": "Physics",
        "time_zone": "Europe/London",
        "method": "automatic",
        "strictness": "standard",
        "check_out": False,
        "observes_holidays": True,
        "threshold": 80,
        "archived": None,
    },
    request={"threshold": 80},
)
class GallerySerializer(serializers.ModelSerializer[Gallery]):
    time_zone = serializers.CharField(help_text="Such as `Europe/London`. Days are counted in it.")

    class Meta:
        model = Gallery
        read_only_fields = ["slug", "method", "strictness", "archived"]
        fields = ["name", "time_zone", "check_out", "observes_holidays", "threshold", *read_only_fields]
        extra_kwargs = explained(
            slug="Its name in addresses. It never changes.",
            method="How faces are recognised.",
            check_out="Whether people are asked to check out, for work hours.",
            observes_holidays="Whether the site's holidays cancel its meetings.",
            threshold="The attendance that is required, in per cent.",
            archived="The day from which it can only be read.",
        )

    def validate_time_zone(self, name: str) -> str:
        Gallery._meta.get_field("time_zone").validate(name, None)
        return name


@example(answer={"id": 3, "name": "Lab A", "members": ["1815", "1912"]})
class GroupSerializer(serializers.ModelSerializer[Group]):
    members = serializers.SerializerMethodField(help_text="The ids of those who are in it, or will be.")

    class Meta:
        model = Group
        fields = ["id", "name", "members"]

    def get_members(self, group: Group) -> list[str]:
        periods = group.memberships.not_ended(group.gallery.today())
        return sorted(group.gallery.roster().filter(pk__in=periods.values("person")).values_list("code", flat=True))


@example(request={"name": "Lab A", "members": ["1815"]})
class SaveGroupSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=100)
    members = serializers.ListField(
        child=serializers.CharField(max_length=64), required=False, help_text="The ids of all its members."
    )
    since = serializers.DateField(required=False, help_text="From when these are its members. By default, today.")
