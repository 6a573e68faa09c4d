import io
import json
import subprocess
import zipfile
from datetime import timedelta

import pytest
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from faceweb.accounts.models import AuditEntry, User
from faceweb.attendance import decisions
from faceweb.backoffice.merging import merge
from faceweb.devices.models import Key
from faceweb.history.models import Sighting, Snapshot
from faceweb.people.models import Consent, ConsentState, Person, Photo
from faceweb.privacy import retention
from faceweb.privacy.erasure import erase
from faceweb.recognisers.models import Description, model_in_use
from recognition.matching.model import Model
from tests.conftest import add_person, trained
from tests.site.records import see, slot, who


@pytest.fixture
def meeting(gallery, ada, alan):
    meeting = slot(trained(gallery)).meetings.get()
    see(meeting, ada, 0), see(meeting, alan, 0, face=2)
    return meeting


def middle(jpeg):
    return bytes(jpeg)[len(jpeg) // 2 :][:30]


def stored_bytes():
    if connection.vendor == "sqlite":
        # In another process: closing these files here would drop the locks of this process's open connections.
        files = [path for path in settings.DATA_DIR.rglob("*") if path.is_file()]
        return subprocess.run(["cat", *files], capture_output=True, check=True).stdout
    with connection.cursor() as cursor:
        tables = [
            cursor.execute(f'SELECT * FROM "{name}"').fetchall() for name in connection.introspection.table_names()
        ]
    return b"".join(v if isinstance(v, bytes) else str(v).encode() for rows in tables for row in rows for v in row)


@pytest.mark.parametrize("way", ["admin", "own page", "command"])
def test_erasure_leaves_no_byte_of_a_person_and_everyone_else_recognised(
    gallery, meeting, ada, member, administrator, way
):
    form = {
        "name": ada.name,
        "code": "1815",
        "email": ada.email,
        "memberships-TOTAL_FORMS": 0,
        "memberships-INITIAL_FORMS": 0,
    }
    assert administrator.post(f"/admin/people/person/{ada.pk}/change/", form).status_code == 302
    member.post("/sign-in/", {"username": "countess", "password": "wrong"})
    gallery.drafts.create(by=administrator.user, is_roster=True, rows=[[2, "1815", ada.name, ada.email, ""]])
    traces = [b"Lovelace", b"ada@example.org", b"countess"]
    traces += [middle(photo.jpeg) for photo in ada.photos.all()]
    traces += [photo.source.encode() for photo in ada.photos.all()]
    traces += [bytes(each.vector)[:30] for each in Description.objects.filter(photo__person=ada)]
    traces += [middle(Snapshot.objects.get(sighting__person=ada).thumbnail)]
    traces += [Model.from_bytes(bytes(gallery.versions.get(in_use=True).data)).only(str(ada.pk)).means.tobytes()[:30]]
    assert sum(trace in stored_bytes() for trace in traces) >= len(traces) - 1  # One may lie across two pages.
    if way == "admin":
        administrator.post(f"/admin/people/person/{ada.pk}/delete/", {"post": "yes"})
    elif way == "own page":
        member.post(f"/people/{ada.pk}/erase/")
        administrator.post(f"/erasure-requests/{ada.erasure_requests.get().pk}/", {"erase": ""})
    else:
        call_command("erase_person", "Ada Lovelace", "--yes")
    after = stored_bytes()
    assert [trace for trace in traces if trace in after] == []
    assert (who(gallery, 1), who(gallery, 2)) == (None, "Alan Turing")
    assert AuditEntry.objects.filter(action="erasure").count() == 1


def test_withdrawal_deletes_face_data_and_keeps_marks(gallery, meeting, ada, member):
    member.post(f"/people/{ada.pk}/withdraw/")
    assert (ada.photos.count(), Snapshot.objects.count(), ada.marks.count(), who(gallery, 1)) == (0, 1, 1, None)
    assert ada.pk not in model_in_use(gallery).people
    ada.save()  # A form that was open meanwhile.
    assert Person.objects.get(pk=ada.pk).consent == "withdrawn"


def test_a_member_downloads_all_that_is_held_on_them_and_nothing_else(meeting, ada, member):
    archive = zipfile.ZipFile(io.BytesIO(member.get(f"/people/{ada.pk}/record.zip").content))
    record = json.loads(archive.read("record.json"))
    assert [len(record[part]) for part in ("consent", "memberships", "marks", "sightings", "vectors")] == [
        1,
        1,
        1,
        1,
        5,
    ]
    assert len(archive.namelist()) == 1 + 5 + 1
    assert "Ada Lovelace" in member.get("/me/").text


def test_retention_deletes_each_kind_in_its_time_and_keeps_marks(gallery, meeting, ada):
    def after(days):
        then = timezone.now() - timedelta(days=days)
        Sighting.objects.update(at=then), Snapshot.objects.update(taken=then)
        Person.objects.exclude(unused_since=None).update(unused_since=then)
        retention.enforce()
        return Snapshot.objects.count(), Photo.objects.count(), Sighting.objects.count()

    meeting.gallery.keep_unknown_faces = True
    see(meeting, None, 0)
    ada.memberships.all().delete()
    assert [after(days) for days in (0, 2, 31, 91, 366)] == [(3, 10, 3), (2, 10, 3), (0, 10, 3), (0, 5, 3), (0, 5, 0)]
    assert meeting.marks.count() == 2


def test_a_restore_brings_all_back_but_what_was_erased_withdrawn_or_revoked_since(
    gallery, meeting, ada, alan, owner, tmp_path
):
    grace = add_person(gallery, "Grace", 3)
    Key.issue(trained(gallery), "Door", "kiosk", None)
    call_command("backup", tmp_path / "site.backup")
    erase(ada, None)
    alan.record_consent(ConsentState.WITHDRAWN, "No.", None, Consent.How.SELF)
    Key.objects.get().revoke(None)
    grace.photos.all().discard()
    add_person(gallery, "Later")
    with pytest.raises(CommandError, match="already holds data"):
        call_command("restore", tmp_path / "site.backup")
    call_command("restore", tmp_path / "site.backup", "--overwrite")
    assert list(Person.objects.values_list("name", "consent")) == [("Alan Turing", "withdrawn"), ("Grace", "given")]
    assert [who(gallery, face) for face in (1, 2, 3)] == [None, None, "Grace"]
    assert (meeting.marks.count(), User.objects.get().galleries.get()) == (1, gallery)
    assert Key.objects.get().revoked
    assert AuditEntry.objects.filter(detail__endswith="was revoked.").count() == 1
    assert b"Lovelace" not in stored_bytes()
    assert add_person(gallery, "Newer").pk > grace.pk


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-500], lambda data: data[:900] + b"x" * 9 + data[909:], lambda data: b""]
)
def test_a_damaged_backup_is_rejected_before_anything_is_touched(gallery, tmp_path, damage):
    path = tmp_path / "site.backup"
    call_command("backup", path)
    path.write_bytes(damage(path.read_bytes()))
    add_person(gallery, "Later")
    with pytest.raises(CommandError, match="damaged"):
        call_command("restore", path, "--overwrite")
    assert Person.objects.get().name == "Later"


def test_a_merge_keeps_the_better_mark_and_an_erasure_then_covers_the_double(
    gallery, meeting, ada, administrator, tmp_path
):
    double = add_person(gallery, "A. Lovelace", 1, shots=[8])
    decisions.decide(meeting, [ada.pk], "absent", None)
    decisions.decide(meeting, [double.pk], "excused", None)
    ada.memberships.update(until="2026-01-01")
    call_command("backup", tmp_path / "site.backup")
    merge(ada, double, administrator.user)
    assert (ada.marks.get().status, ada.memberships.get().until) == ("excused", None)
    erase(ada, None)
    call_command("restore", tmp_path / "site.backup", "--overwrite")
    assert Person.objects.get().name == "Alan Turing"
