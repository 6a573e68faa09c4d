from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, ngettext

from faceweb.accounts.access import administrator
from faceweb.accounts.models import AuditEntry, audit
from faceweb.api.models import Delivery, Webhook
from faceweb.api.webhooks import sending
from faceweb.api.webhooks.forms import EVENTS, WebhookForm
from faceweb.api.webhooks.messages import queue_test
from faceweb.core.pages import page_of, posted


def webhooks(request: HttpRequest) -> HttpResponse:
    user, form = administrator(request), WebhookForm(posted(request), initial={"events": EVENTS})
    if form.is_valid():
        audit(user, AuditEntry.Action.KEY, f"{form.save()} was added.")
        messages.success(request, gettext("The webhook is added. Give its secret to the receiving program."))
        return redirect(form.instance)
    undelivered = Count("deliveries", filter=Q(deliveries__problem__gt=""))
    listed = Webhook.objects.select_related("gallery").annotate(undelivered=undelivered).order_by("pk")
    return render(request, "api/webhooks.html", {"form": form, "webhooks": listed})


def webhook(request: HttpRequest, pk: int) -> HttpResponse:
    user, found = administrator(request), get_object_or_404(Webhook, pk=pk)
    match request.POST.get("action"):
        case "remove":
            audit(user, AuditEntry.Action.KEY, f"{found} was removed.")
            found.delete()
            messages.success(request, gettext("The webhook and its log are removed."))
            return redirect("webhooks")
        case "pause" | "resume" as action:
            Webhook.objects.filter(pk=pk).update(paused=action == "pause")
        case "test":
            queue_test(found)
            messages.success(request, gettext("A test message is in the queue. The log shows what becomes of it."))
        case "retry":
            count = sending.send_failed_again(found.deliveries.all())
            text = ngettext(
                "%(count)d message is back in the queue.", "%(count)d messages are back in the queue.", count
            )
            messages.success(request, text % {"count": count})
        case _:
            context = {
                "webhook": found,
                "page": page_of(request, found.deliveries.all()),
                "has_failed": found.deliveries.filter(state=Delivery.State.FAILED).exists(),
                "days_kept": Delivery.LIFETIME.days,
            }
            return render(request, "api/webhook.html", context)
    return redirect(found)
