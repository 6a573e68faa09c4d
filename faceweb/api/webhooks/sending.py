"""Signing, sending and retrying."""

import base64
import hmac
import time
from datetime import timedelta

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from faceweb.api.models import SECRET_PREFIX, Delivery

RETRY_DELAYS = [timedelta(minutes=minutes) for minutes in (0.5, 2, 10, 30, 120, 360, 720, 1440)]
SECONDS_PER_TURN = 3  # after which no further request is begun, since the worker has trainings to do too


def due() -> QuerySet[Delivery]:
    now = timezone.now()
    clock_was_set_back = Q(due__gt=now + max(RETRY_DELAYS))
    return Delivery.objects.filter(Q(due__lte=now) | clock_was_set_back, state="queued", webhook__paused=False)


def send_due(webhook: int) -> None:
    """Oldest first, for one turn."""
    from faceweb.api.webhooks import transport  # It is slow to import, and most sites have no webhook.

    deadline = time.monotonic() + SECONDS_PER_TURN
    waiting = due().filter(webhook=webhook).select_related("webhook").order_by("pk")
    while time.monotonic() < deadline and (delivery := waiting.first()):
        if not _claim(delivery):
            continue
        outcome = transport.post(delivery.webhook.url, _headers(delivery), delivery.body.encode())
        row = Delivery.objects.filter(pk=delivery.pk)
        if not outcome.problem:
            row.update(state=Delivery.State.SENT, status=outcome.status, problem="")
            continue
        row.update(status=outcome.status, problem=outcome.problem)
        if outcome.status is None:  # The others would wait for an answer just as long.
            _postpone(waiting, outcome.problem)
        spent = Delivery.objects.filter(webhook=webhook, state=Delivery.State.QUEUED, attempts__gt=len(RETRY_DELAYS))
        spent.update(state=Delivery.State.FAILED)


def send_failed_again(deliveries: QuerySet[Delivery]) -> int:
    failed = deliveries.filter(state=Delivery.State.FAILED)
    return failed.update(state=Delivery.State.QUEUED, attempts=0, due=timezone.now())


def signature(secret: str, message_id: str, timestamp: str, body: str) -> str:
    key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
    digest = hmac.digest(key, f"{message_id}.{timestamp}.{body}".encode(), "sha256")
    return f"v1,{base64.b64encode(digest).decode()}"


def _headers(delivery: Delivery) -> dict[str, str]:
    message_id, timestamp = f"msg_{delivery.uuid.hex}", str(int(time.time()))
    return {
        "Content-Type": "application/json",
        "User-Agent": "FaceWeb",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": signature(delivery.webhook.secret, message_id, timestamp, delivery.body),
    }


def _claim(delivery: Delivery) -> bool:
    """The next attempt is set before this one. So no other worker takes the message, and a crash only delays it."""
    return bool(_count_attempt(Delivery.objects.filter(pk=delivery.pk), delivery.attempts))


def _postpone(deliveries: QuerySet[Delivery], problem: str) -> None:
    deliveries.update(status=None, problem=problem)
    for attempts in set(deliveries.values_list("attempts", flat=True)):
        _count_attempt(deliveries, attempts)


def _count_attempt(deliveries: QuerySet[Delivery], attempts: int) -> int:
    """Of those that have had this many."""
    delay = RETRY_DELAYS[min(attempts, len(RETRY_DELAYS) - 1)]
    return deliveries.filter(attempts=attempts).update(attempts=F("attempts") + 1, due=timezone.now() + delay)
