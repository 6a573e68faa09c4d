import threading
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from faceweb.celery import broker_channel, queue_length
from faceweb.enrolment import tasks as enrolment_tasks
from faceweb.recognisers import jobs, tasks
from faceweb.recognisers.models import Job, model_in_use
from faceweb.runtime import scheduler
from tests.served import eventually

failing, released = threading.Event(), threading.Event()


def fails_on_demand():
    if failing.is_set():
        raise ValueError


def hangs():
    released.wait()


def test_a_task_that_hangs_or_fails_is_reported_and_holds_up_no_other(transactional_db, settings, monkeypatch):
    monkeypatch.setattr(scheduler, "TICK_SECONDS", 0.05)
    monkeypatch.setattr(scheduler, "GRACE_SECONDS", 1)
    monkeypatch.setattr(scheduler.Heartbeat, "SECONDS", 0.1)
    settings.PERIODIC_TASKS = {"Hangs": (f"{__name__}.hangs", 0), "Fails": (f"{__name__}.fails_on_demand", 0)}
    threads_before = set(threading.enumerate())
    with scheduler.Scheduler().running():
        threads = set(threading.enumerate()) - threads_before
        eventually(lambda: scheduler.late_tasks() == ["Hangs"])
        failing.set()
        eventually(lambda: scheduler.late_tasks() == ["Hangs", "Fails"])
        failing.clear()
        released.set()
        eventually(lambda: scheduler.late_tasks() == [])
    for thread in threads:
        thread.join()


def lose_all_messages():
    with broker_channel() as channel:
        channel.queue_purge("celery")


@pytest.mark.parametrize("days", [-10, 10])
def test_jobs_go_on_after_the_clock_is_set(gallery, ada, days, monkeypatch):
    then = timezone.now() + timedelta(days=days)
    jobs.claim(gallery.pk)
    Job.objects.update(created=then, touched=then)
    tasks.sweep()
    assert Job.objects.get().state == "queued"

    lose_all_messages()
    tasks.sweep()
    assert queue_length() == 1

    monkeypatch.setattr(jobs, "time", SimpleNamespace(sleep=lambda _: pytest.fail("It waited for the clock.")))
    jobs.train(gallery.pk)
    assert model_in_use(gallery).people_count == 1


def test_sweeps_send_a_lost_job_once_however_long_the_worker_is_busy(gallery, owner):
    jobs.request(gallery.pk)
    Job.objects.update(touched=timezone.now() - timedelta(minutes=1))
    gallery.drafts.create(by=owner.user, is_roster=False).photos.create(path="a.jpg", may_be_new=True)
    for sweep in (tasks.sweep, enrolment_tasks.sweep):
        lose_all_messages()
        for _ in range(3):
            sweep()
        assert queue_length() == 1
