"""Whether the site is working: a page for administrators, and an answer for monitors and load balancers."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import timezone

from faceweb.accounts.access import administrator
from faceweb.people.models import Person
from faceweb.recognisers import weights
from faceweb.recognisers.models import Job
from faceweb.runtime.models import Heartbeat
from faceweb.runtime.scheduler import late_tasks


def status(request: HttpRequest) -> HttpResponse:
    administrator(request)
    context = {
        "now": timezone.now(),
        "cameras": [camera for heartbeat in Heartbeat.alive(Heartbeat.Kind.WEB) for camera in heartbeat.cameras],
        "workers": Heartbeat.alive(Heartbeat.Kind.WORKER).count(),
        "scheduler_alive": Heartbeat.alive(Heartbeat.Kind.SCHEDULER).exists(),
        "tasks": list(settings.PERIODIC_TASKS),
        "late_tasks": late_tasks(),
        "jobs": Job.objects.select_related("gallery")[:10],
        "no_weights": "" if weights.are_available() else weights.why_missing(),
        "database": connection.display_name,
        "people": Person.objects.count(),
    }
    return render(request, "backoffice/status.html", context)


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    """Late background work fails only `?strict`: a load balancer must not take the cameras down as well."""
    try:
        late = late_tasks()
        if not Heartbeat.alive(Heartbeat.Kind.WORKER).exists():
            late.append("Training and ZIP imports")
    except Error:
        return JsonResponse({"ready": False}, status=503)
    if late:
        code = 503 if "strict" in request.GET else 200
        return JsonResponse({"ready": True, "worker": False, "late": late}, status=code)
    return JsonResponse({"ready": True, "worker": True})
