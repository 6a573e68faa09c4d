"""Training as rows in a queue: asked for, claimed, run and, after a crash, run again."""

import logging
import time
from collections.abc import Callable, Iterable
from datetime import timedelta

from django.conf import settings
from django.db import IntegrityError, InterfaceError, OperationalError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from faceweb.celery import app, send_after_commit
from faceweb.core.errors import RefusedError
from faceweb.galleries.models import Gallery
from faceweb.galleries.models.gallery import method_for
from faceweb.recognisers import training
from faceweb.recognisers.models import Job, ModelVersion
from faceweb.runtime.background import repeating
from faceweb.runtime.clock import around_now
from recognition.methods import METHODS, Method
from recognition.weights import MissingWeightsError

DEBOUNCE = timedelta(seconds=0.7)  # a burst of changes is over after this
MAX_WAIT = timedelta(seconds=5)
HEARTBEAT_SECONDS = 2
HEARTBEAT_TIMEOUT = timedelta(seconds=12)
MAX_ATTEMPTS = 4

logger = logging.getLogger(__name__)


@transaction.atomic
def request(gallery: int, trial_method: str = "") -> Job:
    """Ask for a training. While one is waiting, further requests join it."""
    Gallery.objects.filter(pk=gallery).touch()
    job, is_new = Job.objects.update_or_create(
        gallery_id=gallery, trial_method=trial_method, state=Job.State.QUEUED, defaults={"touched": timezone.now()}
    )
    if is_new:
        send_after_commit(train, gallery)
    return job


def replace_dropped(dropped: dict[int, Method | None]) -> None:
    """Ask for trainings. Until they are done, the population's own projection serves, which needs no worker.

    Each gallery has a transaction of its own. One that is not reached has no model, so the sweep has it trained.
    """
    for pk, method in dropped.items():
        if gallery := Gallery.objects.filter(pk=pk).first():
            fitted = method and training.fit(gallery, method, adapt=False)
            with transaction.atomic():
                if fitted:
                    training.put_in_use(gallery, fitted, {})
                request(pk)


@app.task
def train(gallery: int) -> None:
    waiting = Job.objects.filter(gallery=gallery, state=Job.State.QUEUED)
    while waiting.filter(touched__range=around_now(DEBOUNCE), created__range=around_now(MAX_WAIT)).exists():
        time.sleep(0.1)
    while job := claim(gallery):
        run(job)


def claim(gallery: int) -> Job | None:
    """Take the oldest waiting job, unless another process is already training this gallery."""
    try:
        with transaction.atomic():
            job = Job.objects.select_for_update().filter(gallery=gallery, state=Job.State.QUEUED).last()
            if job:
                job.state, job.touched, job.attempts = Job.State.RUNNING, timezone.now(), job.attempts + 1
                job.save()
            return job
    except IntegrityError:
        return None


def run(job: Job, on_progress: Callable[[int, int], object] = lambda done, total: None) -> None:
    mine = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempts=job.attempts)

    def report(done: int, total: int) -> None:
        mine.update(done=done, total=total)
        on_progress(done, total)

    try:
        with repeating(lambda: mine.update(touched=timezone.now()), HEARTBEAT_SECONDS):
            gallery = Gallery.objects.get(pk=job.gallery_id)
            method = METHODS[job.trial_method] if job.trial_method else gallery.wanted_method
            if method.is_available(settings.WEIGHTS_DIR):
                mine.update(method_version=method.version)
            training.describe_new(gallery, method, report)
            fitted = training.fit(gallery, method)
            health = training.health_of(gallery, fitted)
            if not job.trial_method and not training.put_in_use(gallery, fitted, health):
                request(gallery.pk)
        mine.update(state=Job.State.DONE, trial_health=health if job.trial_method else {})
    except (OperationalError, InterfaceError):
        raise  # The database is down. The job stays "running", and is revived when it is back.
    except MissingWeightsError as error:
        mine.update(state=Job.State.FAILED, error=str(error))
    except Exception as error:
        logger.exception("Job %s failed.", job.pk)
        mine.update(state=Job.State.FAILED, error=f"{type(error).__name__}: {error}")


@transaction.atomic
def revive() -> None:
    """Queue again the jobs whose process has died."""
    running = Job.objects.select_for_update().filter(state=Job.State.RUNNING)
    for job in running.exclude(touched__range=around_now(HEARTBEAT_TIMEOUT)):
        if job.attempts >= MAX_ATTEMPTS:
            job.state = Job.State.FAILED
            job.error = gettext_noop("The worker stopped each time that it tried. It may lack memory.")
            job.save()
        else:
            Job.objects.filter(gallery=job.gallery_id, trial_method=job.trial_method, state=Job.State.QUEUED).delete()
            Job.objects.filter(pk=job.pk).update(state=Job.State.QUEUED)
            send_after_commit(train, job.gallery_id)


def request_where_outdated(galleries: QuerySet[Gallery]) -> None:
    """New weights, or a release with new assets, call for a new model."""
    for choice in galleries.order_by().values_list("method", flat=True).distinct():
        method = method_for(choice)
        up_to_date = ModelVersion.objects.filter(gallery=OuterRef("pk"), in_use=True, method_version=method.version)
        _request_unless_pointless(galleries.filter(~Exists(up_to_date), method=choice), method)


def request_where_unreadable(versions: Iterable[int]) -> None:
    """So does a model that is damaged, or in another release's format. Its photos need not be described again."""
    for pk in versions:  # One at a time, since each may be large.
        version = ModelVersion.objects.filter(pk=pk, in_use=True).first()
        if version and not version.is_readable:
            _request_unless_pointless(Gallery.objects.filter(pk=version.gallery_id), version.gallery.wanted_method)


def _request_unless_pointless(galleries: QuerySet[Gallery], method: Method) -> None:
    if not method.is_available(settings.WEIGHTS_DIR):
        return
    last = Job.objects.filter(gallery=OuterRef(OuterRef("pk")), trial_method="").values("pk")[:1]
    pending_or_failed = Q(state__in=Job.PENDING) | Q(state=Job.State.FAILED, method_version=method.version)
    pointless = Exists(Job.objects.filter(pending_or_failed, pk=Subquery(last)))
    for gallery in galleries.filter(~pointless).order_by("pk").values_list("pk", flat=True):
        request(gallery)


def finish(gallery: Gallery, on_progress: Callable[[int, int], object] = lambda done, total: None) -> None:
    """Return once the gallery's model is up to date: train here, or wait for the worker that is training."""
    request_where_outdated(Gallery.objects.filter(pk=gallery.pk))
    request_where_unreadable(gallery.versions.filter(in_use=True).values_list("pk", flat=True))
    while pending := gallery.jobs.filter(state__in=Job.PENDING).last():
        if job := claim(gallery.pk):
            run(job, on_progress)
        else:
            on_progress(pending.done, pending.total)
            time.sleep(0.2)
            revive()
    last = gallery.jobs.filter(trial_method="").first()
    if last and last.state == Job.State.FAILED:
        raise RefusedError(_("Training failed. %(error)s") % {"error": last.error})
