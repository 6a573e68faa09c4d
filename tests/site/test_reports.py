import csv
from datetime import UTC, date, datetime, time

import pytest

from faceweb.attendance import decisions
from faceweb.attendance.tallies import Tally
from faceweb.galleries.models import Gallery
from faceweb.history.models import Camera
from faceweb.runtime import mail
from tests.conftest import add_person
from tests.site.records import MONDAY, group, slot

ROOT = "/galleries/physics/"


def rows(client, page):
    return list(csv.DictReader(client.get(ROOT + page).content.decode("utf-8-sig").splitlines()))


@pytest.fixture
def term(gallery):
    """Four meetings were held. Grace came to all, Émile to two and Zoe to one. A fifth was never held."""
    names = {"Grace": "grace", "Émile": "emile", "Zoe": "refused"}
    people = [add_person(gallery, name, code=name[0], email=f"{box}@example.org") for name, box in names.items()]
    *held, never_held = slot(gallery, last=date(2025, 3, 28), weekdays=range(5)).meetings.all()
    for number, meeting in enumerate(held):
        came = [person.pk for person, times in zip(people, (4, 2, 1), strict=True) if number < times]
        decisions.decide(meeting, came, "present", None)
    decisions.decide(never_held, [people[1].pk], "excused", None)
    return people


def test_exports_hold_what_the_page_shows(term, owner):
    shown = owner.get(ROOT + "reports/?below=75").context["rows"]
    assert [(person.name, tally.percent) for person, tally, *_ in shown] == [("Émile", 50), ("Zoe", 25)]
    assert [list(row.values()) for row in rows(owner, "summary.csv?below=75")] == [
        ["É", "Émile", "emile@example.org", "2", "0", "0", "2", "50.0"],
        ["Z", "Zoe", "refused@example.org", "1", "0", "0", "3", "25.0"],
    ]
    marks = rows(owner, "marks.csv?below=75")
    assert ",".join(marks[0]) == "date,meeting,starts,id,name,status,source,first seen,last seen,reason"
    assert ({row["name"] for row in marks}, len(marks)) == ({"Émile", "Zoe"}, 8)


def test_a_group_narrows_the_page_and_its_export(gallery, term, owner):
    query = f"?group={group(gallery, 'A', term[0]).pk}"
    assert [person for person, *_ in owner.get(f"{ROOT}reports/{query}").context["rows"]] == [term[0]]
    assert {row["name"] for row in rows(owner, f"marks.csv{query}")} == {"Grace"}


def test_a_rate_under_a_line_is_never_rounded_up_to_it():
    nearly = Tally(present=2999, absent=1001)
    assert (nearly.percent, nearly.rate, nearly.is_below(75), Tally(3, absent=1).is_below(75)) == (
        74,
        74.9,
        True,
        False,
    )


def test_a_persons_rate_spans_the_galleries_that_the_viewer_runs(gallery, term, owner, outsider, administrator):
    chemistry, zoe = Gallery.objects.get(name="Chemistry"), term[2]
    chemistry.memberships.create(person=zoe, since=MONDAY)
    decisions.decide(slot(chemistry).meetings.get(), [zoe.pk], "late", None)
    overall = [
        each.get(f"{ROOT}reports/people/{zoe.pk}/").context["overall"].percent for each in (owner, administrator)
    ]
    assert overall == [25, 40]


def test_warnings_are_previewed_and_sent_once_and_a_refused_address_stops_no_other(gallery, term, owner, mail_server):
    page, form = ROOT + "reports/warnings/", {"person": [person.pk for person in term[::-1]], "note": "See me <b>"}

    def send():
        owner.post(page, form | {"send": ""})
        mail.send_queued()
        return [message["To"] for message in mail_server.received]

    owner.post(page, {"threshold": 75, "save": ""})
    assert "2 members are under the required 75%" in owner.get(ROOT + "reports/").text
    preview = owner.post(page, form | {"preview": ""})
    assert ("See me &lt;b&gt;" in preview.text, mail_server.received) == (True, [])
    assert send() == send() == ["emile@example.org"]
    body = mail_server.received[0].get_content()
    assert body.split() == preview.context["emails"][0].email.body.split()
    assert "2 of 4 meetings of Physics. That is 50%" in body
    assert dict(gallery.warnings.values_list("person__name", "email__state")) == {"Émile": "sent", "Zoe": "failed"}
    decisions.decide(slot(gallery, date(2025, 4, 1)).meetings.get(), [term[0].pk], "present", None)
    assert send() == ["emile@example.org"] * 2


def test_the_timesheet_adds_up_and_lists_those_marked_by_hand(gallery, owner):
    grace, hand = add_person(gallery, "Grace", code="1"), add_person(gallery, "Hand", code="2")
    for night in slot(gallery, date(2025, 3, 29), date(2025, 3, 31), time(22), time(6), range(7)).meetings.all():
        decisions.set_times(night, grace.pk, decisions.Times(night.starts, night.ends), None, "Paper sheet")
    decisions.decide(night, [hand.pk], "present", None)
    first, second, total = rows(owner, "timesheet.csv?month=2025-03")
    assert [first[key] for key in ("2025-03-29", "2025-03-30", "2025-03-31", "days", "hours")] == [
        *("7.0", "8.0", "8.0", "3", "23.0")
    ]
    assert (second["days"], second["to check"], total["hours"]) == ("1", "2025-03-31: no times", "23.0")
    assert rows(owner, "timesheet.csv?month=2025-04")[-1]["hours"] == "0.0"
    assert "23.00" in owner.get(ROOT + "reports/timesheet/?month=2025-03").text


def test_historys_days_are_those_in_which_its_rows_are_shown(gallery, administrator):
    auckland = Gallery.objects.create(name="Auckland", time_zone="Pacific/Auckland")
    for each in (gallery, auckland):
        camera = Camera.objects.create(gallery=each, kind="kiosk", name="Door")
        camera.sightings.create(gallery=each, at=datetime(2025, 3, 24, 20, tzinfo=UTC))
    for day, expected in ((24, gallery), (25, auckland)):
        page = administrator.get(f"/history/?since=2025-03-{day}&until=2025-03-{day}")
        assert [each.gallery for each in page.context["sightings"]] == [expected]
        assert f"{day} Mar 2025" in page.text


@pytest.mark.parametrize("typed", ["élodie", "Elodie", "ÉLODIE", "e\u0301lo", "lukasz"])
def test_search_and_order_fold_case_and_accents(gallery, administrator, typed):
    names = ["de Vries", "Edith", "Élodie Łukasz", "Emma", "Zoe"]
    people = {name: add_person(gallery, name) for name in names[::-1]}
    meeting, camera = slot(gallery).meetings.get(), Camera.objects.create(gallery=gallery, kind="kiosk", name="Door")
    for person in people.values():
        camera.sightings.create(gallery=gallery, person=person, at=meeting.starts)

    def listed(address):
        text = administrator.get(address).text
        return sorted((name for name in names if f">{name}" in text), key=lambda name: text.index(f">{name}"))

    for page in (ROOT + "people/", meeting.get_absolute_url(), "/admin/people/person/", "/admin/galleries/membership/"):
        assert (listed(page), listed(f"{page}?q={typed}")) == (names, ["Élodie Łukasz"]), page
    assert listed(f"/history/?person={typed}") == ["Élodie Łukasz"]
