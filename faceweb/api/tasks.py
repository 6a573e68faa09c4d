from django.utils import timezone

from faceweb.api.models import Delivery
from faceweb.api.webhooks import sending
from faceweb.celery import app, send_again


@app.task
def deliver(webhook: int) -> None:
    sending.send_due(webhook)


def sweep() -> None:
    """Only this hands webhooks to the worker. So a training never waits behind more than one turn of each."""
    send_again(deliver, sending.due().order_by().values_list("webhook", flat=True).distinct())


def prune() -> None:
    Delivery.objects.filter(created__lt=timezone.now() - Delivery.LIFETIME).delete()
