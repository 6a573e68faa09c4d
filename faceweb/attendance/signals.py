"""News of judging, sent within its transaction."""

from django.dispatch import Signal

marks_changed = Signal()  # `changes`: the new entries of the marks' log
meeting_closed = Signal()  # `meeting`: the number of one that was held, and whose marks are now complete
