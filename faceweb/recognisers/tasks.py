from datetime import timedelta

from faceweb.celery import app, send_again
from faceweb.galleries.models import Gallery
from faceweb.recognisers import jobs
from faceweb.recognisers.models import Job, ModelVersion
from faceweb.runtime.clock import around_now

DELIVERY_TIME = timedelta(seconds=2)
MODELS_READ_AGAIN = 3  # in each check

_read: list[int] = []  # the models that this process has checked, the latest last


@app.task
def sweep() -> None:
    """Pick up whatever a crash, a broker that was down or new weights left to do."""
    jobs.revive()
    jobs.request_where_outdated(Gallery.objects.all())
    waiting = Job.objects.filter(state=Job.State.QUEUED).exclude(touched__range=around_now(DELIVERY_TIME))
    send_again(jobs.train, waiting.values_list("gallery", flat=True))


@app.task
def check_models() -> None:
    """Read the models that are new to this process, which at its start is all, and a few of the others in turn."""
    in_use = set(ModelVersion.objects.filter(in_use=True).values_list("pk", flat=True))
    not_due = [pk for pk in _read if pk in in_use][MODELS_READ_AGAIN:]
    due = in_use.difference(not_due)
    jobs.request_where_unreadable(due)
    _read[:] = [*not_due, *due]
