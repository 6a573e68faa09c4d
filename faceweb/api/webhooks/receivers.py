"""Messages are queued in the transaction that makes the change, so a change that is rolled back sends none."""

from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from faceweb.api.models import Event, Webhook
from faceweb.attendance.models import MarkChange
from faceweb.attendance.signals import marks_changed, meeting_closed
from faceweb.privacy.signals import backup_restored


@receiver(marks_changed)
def on_marks_changed(changes: Sequence[MarkChange], **_: Any) -> None:
    if webhooks := _listening_for(Event.MARK_CHANGED):
        from faceweb.api.webhooks import messages  # The serializers are slow to import, and most sites need none here.

        messages.queue_marks(webhooks, changes)


@receiver(meeting_closed)
def on_meeting_closed(meeting: int, **_: Any) -> None:
    if webhooks := _listening_for(Event.MEETING_CLOSED):
        from faceweb.api.webhooks import messages

        messages.queue_closed_meeting(webhooks, meeting)


@receiver(backup_restored)
def on_backup_restored(**_: Any) -> None:
    """One may have been removed since the backup, or this may be a copy of the site that is made for a trial."""
    Webhook.objects.update(paused=True)


def _listening_for(event: Event) -> list[Webhook]:
    return [webhook for webhook in Webhook.objects.filter(paused=False) if event in webhook.events]
