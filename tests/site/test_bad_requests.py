"""Requests that no row could answer, and requests that meet a fault or each other, against the real server."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from django.db import connection

from faceweb.devices.models import Key
from faceweb.people.models import Person
from tests import faces
from tests.conftest import add_person, trained
from tests.served import Browser

API = "/api/v1/galleries/physics/"
HUGE = "9" * 25


@pytest.fixture
def program(server, gallery):
    secret = Key.issue(gallery, "Program", "write", None)

    def call(verb, path, **options):
        headers = {"Authorization": f"Bearer {secret}"} | options.pop("headers", {})
        return requests.request(verb, server.url + API + path, headers=headers, timeout=60, **options)

    return call


def test_impossible_ids_and_text_are_not_found(server, program, administrator, ada):
    meeting, browser = program("POST", "meetings/").json()["id"], Browser(server, administrator.cookie)
    pages = [
        *(f"/meetings/{meeting}/marks/{HUGE}/", f"/galleries/physics/reports/people/{HUGE}/", f"/people/{HUGE}/"),
        *(f"/sightings/{HUGE}/", f"/admin/people/person/{HUGE}/change/", f"/history/?camera={HUGE}&before={HUGE}"),
        *("/invitations/a%00b/", "/admin/people/person/%00/change/", "/admin/people/person/?q=%00&gallery=%00"),
        *("/admin/galleries/membership/?q=a%00", "/history/?person=a%00", "/galleries/physics/people/?q=a%00&former"),
    ]
    assert {page: status for page in pages if (status := browser.get(page).status_code) not in (200, 404)} == {}
    ticked = {"action": "delete_selected", "_selected_action": HUGE}
    assert browser.post("/admin/people/person/", ticked).status_code in (200, 302, 404)
    for path in ("people/a%00b/", f"photos/{HUGE}/", f"meetings/{HUGE}/marks/", f"jobs/{HUGE}/"):
        answer = program("GET", path)
        assert (answer.status_code, answer.json()["error"]["code"]) == (404, "not_found")


@pytest.mark.parametrize(
    "body",
    [
        r'{"state": "\ud800", "wording": "x"}',
        r'{"\udfff": 1}',
        "[" * 100_000,
        '{"a":' * 900 + "1" + "}" * 900,
        "9" * 9000,
    ],
    ids=["surrogate", "surrogate key", "deep list", "deep object", "long number"],
)
def test_json_that_python_stumbles_over_is_refused(program, ada, body):
    answer = program("POST", "people/1815/consent/", data=body, headers={"Content-Type": "application/json"})
    assert (answer.status_code, set(answer.json()["error"])) == (400, {"code", "message", "fields"})


def test_a_database_fault_is_json_for_programs_and_a_page_for_people(server, program, owner):
    with connection.cursor() as cursor:
        cursor.execute("ALTER TABLE galleries_gallery RENAME TO away")
        try:
            answer, page = program("GET", "people/"), Browser(server, owner.cookie).get("/")
        finally:
            cursor.execute("ALTER TABLE away RENAME TO galleries_gallery")
    assert (answer.status_code, answer.json()["error"]["code"]) == (503, "unavailable")
    assert (page.status_code, "The database cannot be used just now" in page.text) == (503, True)


def test_requests_that_race_an_erasure_get_an_answer_and_leave_nothing_of_the_person(
    server, program, gallery, administrator
):
    meeting = program("POST", "meetings/").json()["id"]
    people = [add_person(gallery, f"Person {face}", face, shots=[1], code=str(face)) for face in range(1, 7)]
    trained(gallery)

    def race(person, delay):
        def erase():
            time.sleep(delay)
            return Browser(server, administrator.cookie).post(f"/people/{person.pk}/erase/")

        def in_browser(path, **fields):
            return lambda: Browser(server, administrator.cookie).post(path, fields)

        code = person.code
        actions = [
            erase,
            in_browser(f"/meetings/{meeting}/", person=person.pk, status="late"),
            in_browser(f"/people/{person.pk}/withdraw/"),
            in_browser(f"/galleries/physics/reports/people/{person.pk}/", first_day=gallery.today(), reason="Ill"),
            lambda: program("POST", f"meetings/{meeting}/marks/", json={"person_id": code, "status": "present"}),
            lambda: program("PATCH", f"people/{code}/", json={"name": "Renamed"}),
            lambda: program("POST", f"people/{code}/consent/", json={"state": "given", "wording": "Yes"}),
            lambda: program("POST", f"people/{code}/photos/", files={"photo": faces.photo(int(code), 2)}),
            lambda: program("DELETE", f"people/{code}/"),
        ]
        with ThreadPoolExecutor(len(actions)) as pool:
            return [answer.status_code for answer in pool.map(lambda action: action(), actions)]

    for number, person in enumerate(people):
        erased, *others = race(person, 0.02 * number)
        assert (erased, [status for status in others if status >= 500]) == (302, [])
    assert not Person.objects.exists()
