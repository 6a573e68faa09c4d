import pytest
from django.apps import apps

from faceweb.accounts.models import Role
from faceweb.attendance import marks
from faceweb.attendance.models import Mark
from faceweb.galleries import memberships
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.reports import warnings
from faceweb.runtime.models import Email
from tests.conftest import account, signed_in


@pytest.fixture
def administrator(db):
    return signed_in(account("administrator", Role.ADMINISTRATOR))


def rows():
    return {model.__name__: model._default_manager.count() for model in apps.get_models(include_auto_created=True)}


def test_the_sample_class_has_a_judged_term_and_leaves_only_a_line_in_the_audit_log(administrator, settings):
    settings.SENDS_EMAIL, before = True, rows()
    assert "Load a sample class" in administrator.get("/").text
    assert "is a sample" in administrator.post("/sample/", follow=True).text
    assert "already here" in administrator.post("/sample/", follow=True).text
    sample = Gallery.objects.get()
    assert {person.name[:-3] for person in Person.objects.all()} == {"Sample student"}
    assert set(Mark.objects.values_list("status", flat=True)) == {"present", "late", "excused", "absent"}
    assert Mark.objects.count() == 12 * sample.meetings.held().count() >= 360
    assert marks.judge_again(sample.meetings.values_list("pk", flat=True)) == 0
    assert (len(warnings.candidates(sample)), Email.objects.count()) == (2, 0)
    assert "is removed" in administrator.post("/sample/remove/", follow=True).text
    assert "no sample class" in administrator.post("/sample/remove/", follow=True).text
    assert rows() == before | {"AuditEntry": 1}


def test_removing_it_keeps_whoever_may_be_real_and_a_gallery_of_the_same_name(administrator):
    namesake = Gallery.objects.create(name="Sample class")
    administrator.post("/sample/")
    sample = Gallery.objects.get(is_sample=True)
    renamed, enrolled, moved = Person.objects.all()[:3]
    administrator.post(f"/people/{renamed.pk}/details/", {"name": "Ada Lovelace", "code": renamed.code})
    enrolled.photos.create(source="upload", box=[0, 0, 1, 1], jpeg=b"")
    memberships.join(namesake, [moved.pk], None)
    added = memberships.add_new(sample, Person(name="Sample student 12"), None)
    staff = signed_in(account("staff", Role.STAFF))
    assert [staff.post(address).status_code for address in ("/sample/", "/sample/remove/")] == [403, 403]
    assert "4 people whom you added or changed" in administrator.post("/sample/remove/", follow=True).text
    assert (set(Person.objects.all()), Gallery.objects.get()) == ({renamed, enrolled, moved, added}, namesake)
