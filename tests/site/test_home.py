"""The home page, search, and the settings that staff change on the site."""

import re
from datetime import time, timedelta

import numpy as np
import pytest

from faceweb.accounts.models import Role
from faceweb.attendance import decisions, member_requests
from faceweb.devices.models import Key, Room
from faceweb.enrolment.models import SharingRequest
from faceweb.galleries import memberships
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.reports import warnings
from recognition.images import to_jpeg
from tests.conftest import account, signed_in
from tests.site.records import MONDAY, Clock, consenting, cover, moment, slot
from tests.site.test_many_galleries import queries_of

BLANK_PHOTO = to_jpeg(np.full((64, 64, 3), 128, np.uint8))
WAITING_PAGES = ["/waiting/meetings/", "/waiting/devices/", "/waiting/people/", "/requests/", "/photos/waiting/"]


@pytest.fixture
def clock(db, time_machine):
    return Clock(time_machine)


def busy_gallery(name, clock):
    """At 11:30 it has a meeting that is open, one to come, and one of each thing that can wait."""
    clock.set(moment(7))
    gallery = Gallery.objects.create(name=name, threshold=75, time_zone="Europe/London")
    keen, absent = consenting(f"{name} Keen", gallery), consenting(f"{name} Absent", gallery)
    room = Room.objects.create(name=f"{name} hall")
    first, cut_off, _, _ = (
        slot(gallery, starts=time(hour), ends=time(hour, 45), title=f"{name} {hour}h", room=place).meetings.get()
        for hour, place in ((8, None), (9, None), (11, None), (14, room))
    )
    clock.set(moment(11, 30))
    cover(cut_off.pk, None, cut_off.starts, cut_off.ends, ended=False)
    for meeting in (first, cut_off):
        decisions.decide(meeting, [keen.pk], "present", None)
    member_requests.contest(absent, first, "present", "I was there")
    keen.photos.create(approved=False, source=name, box=[0, 0, 64, 64], jpeg=BLANK_PHOTO)
    for place, scope in ((gallery, "kiosk"), (room, "camera"), (gallery, "read")):
        Key.issue(place, f"{name} {scope}", scope, None)
    return gallery


@pytest.fixture
def physics(clock):
    busy_gallery("Chemistry", clock)
    return busy_gallery("Physics", clock)


def client_of(role, **galleries):
    user = account("user", role)
    for relation, gallery in galleries.items():
        getattr(gallery, relation).add(user)
    return signed_in(user)


def counts(client):
    shown = re.findall(r'<a class="entry" href="([^"]+)">[^<]+<span class="badge warning">(\d+)', client.get("/").text)
    return {address: int(count) for address, count in shown}


def test_home_shows_staff_their_own_day_and_each_count_is_what_its_page_lists(physics):
    staff = client_of(Role.STAFF, staff=physics)
    now, later = staff.get("/").text.split("<h2>Coming up</h2>")
    assert (re.findall(r"\w+ \d+h", now), re.findall(r"\w+ \d+h", later)) == (["Physics 11h"], ["Physics 14h"])
    assert f"/meetings/{physics.meetings.get(title='Physics 11h').pk}/camera/" in now
    expected = dict(zip(WAITING_PAGES, [1, 2, 1, 1, 1], strict=True))
    assert counts(staff) == expected
    listed = ["Physics 9h", "Physics (?:kiosk|camera)", "Physics Absent", "I was there", "New photo"]
    for (address, count), row in zip(expected.items(), listed, strict=True):
        page = staff.get(address).text
        assert (len(re.findall(row, page)), "Chemistry" in page) == (count, False), address
    assert "Chemistry" not in now + later


def test_an_assistant_sees_only_the_days_meetings(physics, clock):
    assistant = client_of(Role.MEMBER, assistants=physics)
    page = assistant.get("/").text
    assert ("Physics 11h" in page, "Chemistry" in page) == (True, False)
    assert counts(assistant) == {"/waiting/meetings/": 1}
    assert [assistant.get(address).status_code for address in WAITING_PAGES] == [200, 403, 403, 403, 403]
    clock.set(moment(11, day=MONDAY + timedelta(days=2)))
    assert counts(assistant) == {}


def test_an_administrator_sees_all_that_waits_in_no_more_queries_for_more_galleries(physics, clock):
    administrator, asker = client_of(Role.ADMINISTRATOR), account("asker", Role.STAFF)
    physics.staff.add(asker)
    for person in Person.objects.filter(name__startswith="Chemistry"):
        SharingRequest.objects.create(by=asker, gallery=physics, person=person)
        person.erasure_requests.create()
    assert list(counts(administrator).values()) == [2, 2, 2, 4, 2, 1, 2]
    assert len(administrator.get("/sharing/").context["requests"]) == 1

    def queries():
        pages = ["/", "/search/?q=e", *WAITING_PAGES[:3]]
        return [queries_of(lambda page=page: administrator.get(page)) for page in pages]

    few = queries()
    busy_gallery("Biology", clock)
    assert queries() == few


def test_what_is_dealt_with_or_archived_no_longer_waits(physics, clock):
    staff, absent = client_of(Role.STAFF, staff=physics), Person.objects.get(name="Physics Absent")
    assert [each.person for each in warnings.candidates(physics)] == [absent]
    assert "1 member is under the threshold of 75%" in staff.get("/galleries/physics/").text
    memberships.leave(physics, [absent.pk], None)
    Key.objects.filter(scope="kiosk").update(last_heard=clock.now)
    Key.objects.filter(scope="camera").update(revoked=clock.now)
    staff.post(f"/meetings/{physics.meetings.get(title='Physics 9h').pk}/state/", {"close": ""})
    assert counts(staff) == {"/photos/waiting/": 1, "/requests/": 1}
    Gallery.objects.update(archived=MONDAY)
    assert (counts(staff), "Physics 11h" in staff.get("/").text) == ({}, False)


def test_search_finds_folded_names_and_ids_among_what_the_user_may_open(db):
    own, other = Gallery.objects.create(name="Électronique"), Gallery.objects.create(name="Electrics")
    consenting("Émilie du Châtelet", own, other)
    consenting("Émile Borel", other)
    Person.objects.filter(name="Émilie du Châtelet").update(code="1706", search_text="emilie du chatelet 1706")
    staff = client_of(Role.STAFF, staff=own)

    def found(text):
        page = staff.get("/search/", {"q": text}).text
        return [name for name in ("Châtelet", "Borel", "Électronique", "Electrics") if name in page]

    assert found("EMIL") == found("1706") == ["Châtelet", "Électronique"]
    assert (found("electr"), found("\0"), found("%")) == (["Électronique"], [], [])
    own.staff.clear()
    own.assistants.add(staff.user)
    assert (found("emil"), found("electr")) == ([], ["Électronique"])


def test_staff_change_settings_but_only_an_administrator_the_method_and_after_a_trial(db):
    gallery, address = Gallery.objects.create(name="Physics"), "/galleries/physics/settings/"
    form = {"name": "Optics", "time_zone": "UTC", "threshold": 80, "strictness": "standard", "method": "eigenfaces"}
    staff = client_of(Role.STAFF, staff=gallery)
    assert "Nothing was saved" in staff.post(address, form | {"threshold": 101}).text
    assert staff.post(address, form).url == address
    assert list(Gallery.objects.values_list("name", "threshold", "method")) == [("Optics", 80, "automatic")]
    assert not gallery.jobs.exclude(trial_method="").exists()
    answer = signed_in(account("head", Role.ADMINISTRATOR)).post(address, form)
    assert answer.url.endswith(f"/trials/{gallery.jobs.get(trial_method='eigenfaces').pk}/")
    assert Gallery.objects.get().method == "automatic"


def test_staff_correct_details_and_days_under_the_admins_rules(physics):
    staff, absent = client_of(Role.STAFF, staff=physics), Person.objects.get(name="Physics Absent")
    address = f"/galleries/physics/memberships/{absent.memberships.get().pk}/"
    assert "before the first" in staff.post(address, {"since": "2025-03-25", "until": "2025-03-01"}).text
    assert absent.marks.exists()
    staff.post(address, {"since": "2025-03-25"})
    assert not absent.marks.exists()
    staff.post(f"/people/{absent.pk}/details/", {"name": "Renamed", "code": "7"})
    Gallery.objects.get(name="Chemistry").memberships.create(person=absent)
    staff.post(f"/people/{absent.pk}/details/", {"name": "Shared", "code": "8"})
    assert Person.objects.get(pk=absent.pk).name == "Renamed"
