"""News for the apps that build on galleries. Actions send it, within their transaction; saving a model does not."""

from django.dispatch import Signal

settings_changed = Signal()  # gallery, by
members_changed = Signal()  # gallery, by, the first day that is affected as `since`, and perhaps for which `people`
groups_changed = Signal()  # the same
