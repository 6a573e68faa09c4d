from typing import Any

from django.db import transaction
from django.db.models import QuerySet, RestrictedError
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, generics
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from faceweb.api.serializers.galleries import GallerySerializer, GroupSerializer, SaveGroupSerializer
from faceweb.api.views.base import View, checked, described
from faceweb.core.errors import RefusedError
from faceweb.devices.models import Key
from faceweb.galleries import memberships
from faceweb.galleries.configuration import save_gallery
from faceweb.galleries.forms import GroupForm
from faceweb.galleries.models import Gallery, Group


@described(get="List the one gallery that this key opens")
class Galleries(View, generics.ListAPIView[Any]):
    serializer_class, scope = GallerySerializer, Key.Scope.IDENTIFY

    def get_queryset(self) -> QuerySet[Gallery]:
        return Gallery.objects.filter(pk=self.gallery.pk)


@described(get="Read the gallery's settings", patch="Change the gallery's settings")
class OneGallery(View, generics.RetrieveUpdateAPIView[Any]):
    serializer_class = GallerySerializer

    def get_object(self) -> Gallery:
        return self.gallery

    def perform_update(self, serializer: BaseSerializer[Gallery]) -> None:
        for name, value in serializer.validated_data.items():
            setattr(self.gallery, name, value)
        save_gallery(self.gallery, None)


class GroupsView(View):
    serializer_class = GroupSerializer

    def get_queryset(self) -> QuerySet[Group]:
        return self.gallery.groups.all()

    @transaction.atomic
    def save(self, group: Group, status: int) -> Response:
        given = self.valid(SaveGroupSerializer)
        form = GroupForm({"name": group.name, "since": self.gallery.today()} | given, instance=group)
        since = checked(form)["since"]
        group.save()
        if "members" in given:
            memberships.set_group_members(group, self._members(given["members"]), since, None)
        return Response(GroupSerializer(group).data, status)

    def _members(self, codes: list[str]) -> list[int]:
        roster = dict(self.gallery.roster().values_list("code", "pk"))
        if unknown := [code for code in codes if code not in roster]:
            raise exceptions.ValidationError({"members": [f"No member has the id “{code}”." for code in unknown]})
        return [roster[code] for code in codes]


@described(get="List the groups")
class Groups(GroupsView, generics.ListAPIView[Any]):
    @extend_schema(summary="Add a group", request=SaveGroupSerializer, responses={201: GroupSerializer})
    def post(self, request: Request, slug: str) -> Response:
        return self.save(Group(gallery=self.gallery), 201)


@described(get="Read a group", delete="Remove a group that no meeting expects")
class OneGroup(GroupsView, generics.RetrieveDestroyAPIView[Any]):
    @extend_schema(summary="Rename a group, or set its members", request=SaveGroupSerializer)
    def patch(self, request: Request, **_: Any) -> Response:
        return self.save(self.get_object(), 200)

    def perform_destroy(self, instance: Group) -> None:
        try:
            instance.delete()
        except RestrictedError:
            raise RefusedError("Meetings expect this group, so it cannot be removed. Empty it instead.") from None
