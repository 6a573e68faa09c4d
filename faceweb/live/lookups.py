"""What cameras ask the database, each with all the rows on which its answer depends."""

from datetime import date
from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from faceweb.accounts.models import User
from faceweb.attendance import self_service
from faceweb.devices.models import Key
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery
from faceweb.live import watches
from faceweb.live.session import SharedQueries
from faceweb.live.visitor import Visitor
from faceweb.people.models import Person
from faceweb.recognisers.recogniser import Recogniser, recogniser_for
from faceweb.schedule.models import Meeting
from recognition import methods


def key(queries: SharedQueries, visitor: Visitor) -> Key | None:
    """Of its gallery, only the slug is kept up to date."""
    if not visitor.authorization and not visitor.kiosk_secret:
        return None
    return queries.kept(Visitor.key, visitor, until_changed=[(watches.KEY, visitor.key_digest)])


def sign_in(queries: SharedQueries, visitor: Visitor) -> SessionStore:
    return queries.kept(Visitor.sign_in, visitor, until_changed=[(watches.SIGN_IN, visitor.session_key)])


def user(queries: SharedQueries, visitor: Visitor) -> User | None:
    account = visitor.session_key and sign_in(queries, visitor).get(auth.SESSION_KEY)
    if not account:
        return None
    rows = [(watches.SIGN_IN, visitor.session_key), (watches.ACCOUNT, int(account))]
    return queries.kept(Visitor.user, visitor, until_changed=rows)


def may_mark(queries: SharedQueries, user: User, gallery: Gallery) -> bool:
    rows = [(watches.ACCOUNT, user.pk), (watches.ROLES_OF_ACCOUNT, user.pk), (watches.GALLERY, gallery.slug)]
    return queries.kept(_may_mark, user, gallery, until_changed=rows)


def member_checking_in(queries: SharedQueries, user: User, gallery: Gallery) -> Person | None:
    rows = [(watches.MEMBERSHIPS_OF_ACCOUNT, user.pk), (watches.GALLERY, gallery.slug)]
    return queries.kept(policy.member_checking_in, user, gallery, until_changed=rows, during=_today(queries, gallery))


def member_at(queries: SharedQueries, user: User, meeting: Meeting) -> Person | None:
    rows = [(watches.MEMBERSHIPS_OF_ACCOUNT, user.pk)]
    return queries.kept(policy.member_of, user, meeting.gallery, meeting.day, until_changed=rows)


def gallery(queries: SharedQueries, slug: str) -> Gallery | None:
    """Also one that is archived."""
    return queries.kept(_gallery, slug, until_changed=[(watches.GALLERY, slug)])


def recogniser(queries: SharedQueries, gallery: Gallery) -> Recogniser:
    """`gallery` must come from the function above."""
    state = _today(queries, gallery), queries.once(_best_method)
    return queries.kept(recogniser_for, gallery, until_changed=[(watches.GALLERY, gallery.slug)], during=state)


def meeting(queries: SharedQueries, pk: int) -> Meeting | None:
    """Of its gallery, only the slug and the name are kept up to date. The same goes for the lists below."""
    return queries.kept(_meeting, pk, until_changed=[(watches.MEETING, pk)])


def earliest_open(queries: SharedQueries, gallery: int) -> list[Meeting]:
    return queries.kept(_earliest_open, gallery, until_changed=[(watches.OPEN_IN_GALLERY, gallery)])


def served_in_gallery(queries: SharedQueries, gallery: int) -> list[Meeting]:
    return queries.kept(_served_in_gallery, gallery, until_changed=[(watches.SERVED_IN_GALLERY, gallery)])


def served_in_room(queries: SharedQueries, room: int) -> list[Meeting]:
    return queries.kept(_served_in_room, room, until_changed=[(watches.SERVED_IN_ROOM, room)])


def _today(queries: SharedQueries, gallery: Gallery) -> date:
    return queries.once(_date_in, gallery.zone)


def _date_in(zone: ZoneInfo) -> date:
    return timezone.localdate(timezone=zone)


def _best_method() -> str:
    """It changes when weights arrive or go."""
    return methods.best_method(settings.WEIGHTS_DIR).name


def _may_mark(user: User, gallery: Gallery) -> bool:
    return policy.galleries_marked_by(user).filter(pk=gallery.pk).exists()


def _gallery(slug: str) -> Gallery | None:
    return Gallery.objects.filter(slug=slug).first()


def _meeting(pk: int) -> Meeting | None:
    return Meeting.objects.select_related("gallery").filter(pk=pk).first()


def _earliest_open(gallery: int) -> list[Meeting]:
    meetings = Meeting.objects.filter(gallery=gallery).open_at(timezone.now())
    return list(meetings.select_related("gallery").order_by("opens")[:1])


def _served_in_gallery(gallery: int) -> list[Meeting]:
    return self_service.served(Meeting.objects.filter(gallery=gallery), timezone.now())


def _served_in_room(room: int) -> list[Meeting]:
    return self_service.served(Meeting.objects.filter(room=room), timezone.now())
