"""The limits on cameras and on guests, for all web processes together. New connections are spread by these counts."""

from django.conf import settings

from faceweb.runtime.counters import Count, counters


def take(*, is_guest: bool) -> bool:
    return counters.take(_count(is_guest), settings.MAX_GUESTS if is_guest else settings.MAX_CAMERAS)


def give_back(*, is_guest: bool) -> None:
    counters.give_back(_count(is_guest))


def _count(is_guest: bool) -> Count:
    return Count.GUESTS if is_guest else Count.CAMERAS
