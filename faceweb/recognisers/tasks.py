from datetime import timedelta

from faceweb.celery import app, send_again
from faceweb.galleries.models import Gallery
from faceweb.recognisers import jobs
from faceweb.recognisers.models import Job
from faceweb.runtime.clock import around_now

DELIVERY_TIME = timedelta(seconds=2)


@app.task
def sweep() -> None:
    """Pick up whatever a crash, an absent broker or new weights left to do."""
    jobs.revive()
    for gallery in Gallery.objects.all():
        jobs.request_if_outdated(gallery)
    waiting = Job.objects.filter(state=Job.State.QUEUED).exclude(touched__range=around_now(DELIVERY_TIME))
    send_again(jobs.train, waiting.values_list("gallery", flat=True))


@app.task
def check_models() -> None:
    """Apart from the sweep, and less often, because it reads every model."""
    for gallery in Gallery.objects.all():
        jobs.request_if_unreadable(gallery)
