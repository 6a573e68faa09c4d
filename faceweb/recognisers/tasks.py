from datetime import timedelta

from django.utils import timezone

from faceweb.celery import app, prune_broker, send_after_commit
from faceweb.galleries.models import Gallery
from faceweb.recognisers import jobs
from faceweb.recognisers.models import Job


@app.task
def sweep() -> None:
    """Pick up whatever a crash, an absent broker or new weights left to do."""
    jobs.revive()
    waiting = Job.objects.filter(state=Job.State.QUEUED, touched__lt=timezone.now() - timedelta(seconds=2))
    for gallery_id in set(waiting.values_list("gallery", flat=True)):
        send_after_commit(jobs.train, gallery_id)
    for gallery in Gallery.objects.all():
        jobs.request_if_outdated(gallery)
    prune_broker()
