import io
import subprocess
import sys

import pytest
from django.test import Client

from faceweb.devices.models import Key
from faceweb.galleries.models import Gallery
from faceweb.schedule import meetings
from tests import faces
from tests.conftest import add_person, trained
from tests.site.records import see

ROOT = "/api/v1/galleries/physics/"


def program(gallery, scope):
    return Client(headers={"Authorization": f"Bearer {Key.issue(gallery, 'Program', scope, None)}"})


def post(client, path, **body):
    return client.post(ROOT + path, body, "application/json")


def test_a_program_enrols_identifies_and_marks(gallery, alan):
    client = program(gallery, "write")
    assert post(client, "people/", id="CS/01", name="Ada").status_code == 201
    assert client.post(ROOT + "people/CS/01/photos/", {"photo": faces.photo(1)}).json()["error"]["code"] == "refused"
    post(client, "people/CS/01/consent/", state="given", wording="Form 12")
    assert [client.post(ROOT + "people/CS/01/photos/", {"photo": faces.photo(1)}).status_code for _ in "12"] == [
        201,
        200,
    ]
    job = client.get(ROOT + "jobs/").json()["results"][0]["id"]
    trained(gallery)
    assert client.get(ROOT + f"jobs/{job}/").json()["state"] == "done"
    [face] = client.post(ROOT + "identify/", {"photo": faces.photo(1)}).json()["faces"]
    assert (face["person"], face["person_id"]) == ("Ada", "CS/01")
    assert (
        "looks like"
        in client.post(ROOT + "people/CS/01/photos/", {"photo": faces.photo(2, 7)}).json()["error"]["message"]
    )
    marks = f"meetings/{post(client, 'meetings/').json()['id']}/marks/"
    post(client, marks, person_id="CS/01", status="late")
    assert [(mark["person"], mark["status"]) for mark in client.get(ROOT + marks).json()["results"]] == [
        ("Ada", "late")
    ]
    post(client, "people/CS/01/consent/", state="withdrawn", wording="No")
    assert post(client, "people/CS/01/consent/", state="given", wording="Yes").status_code == 409


@pytest.mark.parametrize(
    ("scope", "statuses"),
    [("identify", [200, 403, 403]), ("read", [200, 200, 403]), ("write", [200, 200, 201]), ("kiosk", [401, 401, 401])],
)
def test_a_key_reaches_as_far_as_its_scope(gallery, scope, statuses):
    client = program(gallery, scope)
    answers = (
        client.post(ROOT + "identify/", {"photo": faces.photo(1)}),
        client.get(ROOT + "people/"),
        post(client, "people/", name="A"),
    )
    assert [answer.status_code for answer in answers] == statuses


def test_a_key_reaches_no_other_gallery_nor_its_people(ada, outsider):
    client, theirs = program(Gallery.objects.get(name="Chemistry"), "write"), "/api/v1/galleries/chemistry/"
    for address in (ROOT + "people/", theirs + "people/1815/", theirs + f"photos/{ada.photos.first().pk}/"):
        assert client.get(address).status_code == 404
    assert client.post(theirs + "people/", {"id": "1815", "name": "Mine"}, "application/json").status_code == 409


def test_errors_have_one_shape(gallery):
    client = program(gallery, "write")
    answers = [
        post(client, "people/"),
        Client().get(ROOT + "people/"),
        client.get("/api/v1/nothing"),
        client.put(ROOT + "people/"),
        client.post(ROOT + "identify/", {"photo": io.BytesIO(b"text")}),
    ]
    assert [answer.status_code for answer in answers] == [400, 401, 404, 405, 422]
    assert all(set(answer.json()["error"]) == {"code", "message", "fields"} for answer in answers)


def test_lists_are_paged(gallery, ada):
    client, meeting = program(gallery, "read"), meetings.open_now(gallery)
    see(meeting, None, 0), see(meeting, ada, 1), see(meeting, ada, 2)
    first = client.get(ROOT + "sightings/?limit=2").json()
    rows = first["results"] + client.get(first["next"]).json()["results"]
    assert [row["person_id"] for row in rows] == ["1815", "1815", None]


@pytest.mark.slow
def test_the_api_keeps_to_its_openapi_document(server, gallery, ada, tmp_path):
    add_person(gallery, "Grace", code="0")
    see(meetings.open_now(trained(gallery)), ada, 0)
    gallery.leave.create(person=ada, first_day=gallery.today(), last_day=gallery.today(), reason="Ill")
    (tmp_path / "schemathesis.toml").write_text('[parameters]\n"path.slug" = "physics"\n')
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/api/v1/openapi.json", "--seed=1"]
    command += ["--max-examples=12", "--phases=coverage,fuzzing", f"--checks={checks}", "--suppress-health-check=all"]
    command += ["--header", f"Authorization: Bearer {Key.issue(gallery, 'Fuzzer', 'write', None)}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
    assert "Tested: 43" in done.stdout


def test_a_member_who_was_taken_out_can_be_taken_back(gallery, ada):
    client = program(gallery, "write")
    client.delete(ROOT + "people/1815/")
    assert client.get(ROOT + "people/").json()["results"] == []
    assert post(client, "people/", id="1815", name="Someone else").status_code == 409
    assert post(client, "people/", id="1815", name="Ada Lovelace").json()["consent"] == "given"
