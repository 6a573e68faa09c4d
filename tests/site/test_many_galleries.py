"""What must not grow with the number of galleries, or of their meetings."""

import uuid
from datetime import date, timedelta

import pytest
from django.conf import settings
from django.contrib import admin
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils.module_loading import import_string

from faceweb.accounts.models import Role
from faceweb.attendance.models import CheckIn, Tap
from faceweb.backoffice.terms.deletion import delete_gallery
from faceweb.devices.models import Key
from faceweb.enrolment import photos
from faceweb.galleries import memberships
from faceweb.galleries.models import Gallery
from faceweb.history.models import Snapshot
from faceweb.privacy.erasure import erase
from faceweb.recognisers import jobs, receivers, tasks, training
from faceweb.recognisers.models import Job, ModelVersion
from recognition.pipeline import Pipeline
from tests import faces
from tests.conftest import account, trained
from tests.site.records import consenting, group, on_camera, see, slot, who


def add_galleries(count, *members):
    made = []
    for _ in range(count):
        name = f"Course {Gallery.objects.count()}"
        gallery, staff = Gallery.objects.create(name=name), account(name, Role.STAFF)
        gallery.staff.add(staff)
        Key.issue(gallery, "Door", Key.Scope.KIOSK, staff)
        consenting(name, gallery)
        for person in members:
            gallery.memberships.create(person=person, since=date(2020, 1, 1))
        made.append(trained(gallery))
    return made


def queries_of(action):
    action()
    with CaptureQueriesContext(connection) as queries:
        action()
    return len(queries)


def test_idle_tasks_and_the_admins_lists_take_no_more_queries_for_more_galleries(administrator):
    def fetch(model):
        address = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        assert administrator.get(address).status_code == 200

    def counts():
        periodic = {label: queries_of(import_string(path)) for label, (path, _) in settings.PERIODIC_TASKS.items()}
        return periodic | {model: queries_of(lambda model=model: fetch(model)) for model in admin.site._registry}

    add_galleries(tasks.MODELS_READ_AGAIN)
    few = counts()
    failed, without_weights, _ = add_galleries(3)
    failed.versions.all().delete()
    failed.jobs.update(state=Job.State.FAILED, error="Out of memory")
    Gallery.objects.filter(pk=without_weights.pk).update(method="sface")
    assert counts() == few
    page = administrator.get("/admin/galleries/gallery/").text
    assert (page.count("builtin is in use"), page.count("Out of memory")) == (5, 1)


def test_each_stored_model_has_its_turn_to_be_checked(transactional_db, monkeypatch):
    monkeypatch.setattr(tasks, "MODELS_READ_AGAIN", 1)
    add_galleries(3)
    tasks.check_models()
    ModelVersion.objects.update(data=b"")
    for found in (1, 2, 3):
        tasks.check_models()
        assert Job.objects.filter(state=Job.State.QUEUED).count() == found


@pytest.mark.parametrize("is_interrupted", [False, True])
def test_an_erasure_from_many_galleries_drops_their_models_at_once_and_fits_them_after_its_commit(
    ada, alan, monkeypatch, is_interrupted
):
    monkeypatch.setattr(receivers, "MAX_REFITS_AT_ONCE", 1)
    galleries, fit, seen = add_galleries(2, ada, alan), training.fit, []

    def watched_fit(*arguments, **options):
        seen.append((connection.in_atomic_block, any(ada.pk in each.people for each in ModelVersion.objects.all())))
        if is_interrupted:
            raise MemoryError
        return fit(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(training, "fit", watched_fit)
        erase(ada, None)
    assert set(seen) == {(False, False)}
    if is_interrupted:
        assert [who(each, 2) for each in galleries] == [None, None]
        tasks.sweep()
        for each in galleries:
            jobs.run(jobs.claim(each.pk))
    else:
        assert Job.objects.filter(gallery__in=galleries, state=Job.State.QUEUED).count() == 2
    assert [(who(each, 1), who(each, 2)) for each in galleries] == [(None, "Alan Turing")] * 2


def test_a_members_next_meeting_is_found_in_one_query_however_many_come_before_it(gallery, ada, alan, member):
    first, ours, theirs = gallery.today() + timedelta(days=1), group(gallery, "A", ada), group(gallery, "B", alan)
    wanted = slot(gallery, first + timedelta(days=50), groups=[ours]).meetings.get()
    few = queries_of(lambda: member.get("/me/"))
    slot(gallery, first, first + timedelta(days=40), weekdays=range(7), groups=[theirs])
    assert queries_of(lambda: member.get("/me/")) == few
    assert member.get("/me/").context["standings"][0].next_meeting == wanted


def test_a_change_of_one_member_takes_no_more_queries_for_more_past_meetings(gallery, ada):
    def queries_to_backdate(name, days):
        first = gallery.today() - timedelta(days=days)
        for meeting in slot(gallery, first, first + timedelta(days=days // 2), weekdays=range(7)).meetings.all():
            on_camera(meeting, ada, meeting.starts)
        person = consenting(name)
        with CaptureQueriesContext(connection) as queries:
            memberships.join(gallery, [person.pk], None, since=first)
        assert person.marks.filter(status="absent").count() == gallery.meetings.count()
        return len(queries)

    assert queries_to_backdate("Alan", 4) == queries_to_backdate("Grace", 16)


def test_a_waiting_photo_is_described_once_however_many_galleries_it_is_compared_with(
    ada, alan, administrator, monkeypatch
):
    add_galleries(2, ada, alan)
    photos.enrol(ada, [faces.photo(1, 7)], approved=False)
    monkeypatch.setattr(Pipeline, "describe_known", lambda *_: pytest.fail("It was described again."))
    assert "Ada Lovelace" in administrator.get("/photos/waiting/").text


def test_deleting_a_gallery_takes_all_its_evidence_and_no_other_gallerys(gallery, ada):
    [other] = add_galleries(1, ada)
    for each in (gallery, other):
        sighting = see(slot(each).meetings.get(), ada, 0)
        Tap.objects.create(face=uuid.uuid4().hex, check_in=sighting.check_ins.get())
    delete_gallery(gallery, None)
    assert Tap.objects.get().check_in == CheckIn.objects.get(gallery=other)
    assert Snapshot.objects.get().sighting == ada.sightings.get() == ada.marks.get().sighting
