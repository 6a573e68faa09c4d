"""Holidays, and archiving, copying and deleting a gallery."""

from datetime import date, timedelta

import pytest

from faceweb.accounts.models import AuditEntry, Role
from faceweb.attendance.models import Mark
from faceweb.core.errors import RefusedError
from faceweb.devices.models import Room
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.privacy import retention
from faceweb.schedule import meetings, timetable
from faceweb.schedule.models import DaysOff, Holiday
from tests.conftest import account, signed_in
from tests.site.records import MONDAY, Clock, at_kiosk, consenting, group, moment, on_camera, register, slot
from tests.site.test_timetable_imports import calendar, load, starts, weekly

TERM = "/galleries/physics/term/"
WEEK = timedelta(weeks=1)


@pytest.fixture
def clock(db, time_machine):
    return Clock(time_machine)


@pytest.fixture
def gallery(clock):
    """Three Mondays. Ada is at the first, which is under way, and Alan is not."""
    physics = Gallery.objects.create(name="Physics", time_zone="Europe/London", threshold=80)
    ada, _ = consenting("Ada", physics), consenting("Alan", physics)
    room = Room.objects.create(name="Hall")
    line = slot(physics, last=MONDAY + 2 * WEEK, weekdays=[0], room=room)
    on_camera(line.meetings.first(), ada, clock.set(moment(9)))
    return physics


@pytest.fixture
def administrator(clock):
    return signed_in(account("administrator", Role.ADMINISTRATOR))


def test_a_holiday_is_undone_only_by_its_own_reversal(gallery, administrator, owner):
    holiday = {"reason": "Easter", "first_day": MONDAY, "last_day": MONDAY + 3 * WEEK}
    assert owner.post("/holidays/", holiday).status_code == 403
    administrator.post("/holidays/", holiday)
    load(gallery, calendar(weekly(count=1, day="20250325")))
    assert starts(gallery) == ["24 Mar 09:00"]
    assert "Easter" in owner.get("/galleries/physics/timetable/").text
    days = DaysOff(gallery=gallery, first_day=MONDAY + WEEK, last_day=MONDAY + WEEK, reason="Trip")
    timetable.add_days_off(days, None)

    owner.post("/galleries/physics/timetable/holidays/")
    assert starts(gallery) == ["24 Mar 09:00", "25 Mar 09:00", "07 Apr 09:00"]
    owner.post("/galleries/physics/timetable/holidays/", {"observe": ""})
    assert timetable.remove_days_off(days, None) == 0
    administrator.post("/holidays/", {"remove": Holiday.objects.get().pk})
    assert len(starts(gallery)) == 4


def test_archiving_keeps_the_records_and_ends_the_rest_until_it_is_undone(gallery, owner, clock):
    first, second, _ = gallery.meetings.all()
    meetings.set_cancelled(second, True, owner.user)
    gallery.memberships.create(person=consenting("Grace"), since=MONDAY + WEEK, until=MONDAY + 2 * WEEK)
    periods = set(gallery.memberships.values_list("person", "since", "until", "cancelled"))
    assert "under way" in owner.post(TERM, {"archive": ""}, follow=True).text
    clock.set(moment(11))
    owner.post(TERM, {"archive": ""})
    gallery.refresh_from_db()
    assert register(first) == {"Ada": "present", "Alan": "absent"}
    assert (starts(gallery), gallery.roster().count()) == (["24 Mar 09:00"], 0)
    for change in (
        lambda: meetings.open_now(gallery),
        lambda: load(gallery, calendar(weekly())),
        lambda: slot(gallery),
    ):
        with pytest.raises(RefusedError, match="archived"):
            change()

    at_kiosk(Room.objects.get(), Person.objects.get(name="Ada"), clock.set(moment(9, day=MONDAY + WEEK)))
    retention._forget_unused_faces()
    assert Mark.objects.count() == 2
    assert not policy.people_managed_by(owner.user).exists()
    assert not Person.objects.filter(unused_since=None).exists()

    owner.post(TERM, {"bring_back": ""})
    assert set(gallery.memberships.values_list("person", "since", "until", "cancelled")) == periods
    assert starts(gallery) == ["24 Mar 09:00", "07 Apr 09:00"]
    assert AuditEntry.objects.filter(action="gallery", by=owner.user).count() == 2


def test_an_old_archive_is_no_way_to_regain_other_staffs_people(gallery, owner, clock):
    clock.set(moment(11))
    owner.post(TERM, {"archive": ""})
    clock.set(moment(11, day=date(2025, 9, 1)))
    Gallery.objects.create(name="Chemistry").memberships.create(person=Person.objects.get(name="Alan"))
    owner = signed_in(owner.user)
    owner.post(TERM, {"copy": "", "name": "Autumn", "first_day": "2025-09-01", "with_members": "on"})
    assert "1 person was left out" in owner.post(TERM, {"bring_back": ""}, follow=True).text
    assert [each.roster().get().name for each in owner.user.galleries.all()] == ["Ada", "Ada"]


def test_a_copy_moves_the_timetable_by_whole_weeks(gallery, owner):
    lab = group(gallery, "Lab", Person.objects.get(name="Ada"))
    slot(gallery, first=date(2025, 3, 28), groups=[lab])
    load(gallery, calendar(weekly(title="Seminar", day="20250326", count=2)))
    days = {"copy": "", "first_day": "2025-10-18", "last_day": "2025-11-10"}
    owner.post(TERM, days | {"name": "Autumn", "with_members": "on"})
    owner.post(TERM, days | {"name": "Empty"})
    autumn = owner.user.galleries.get(name="Autumn", threshold=80)
    days_met = ["20 Oct", "22 Oct", "24 Oct", "27 Oct", "29 Oct", "03 Nov", "10 Nov"]
    assert starts(autumn) == [f"{day} 09:00" for day in days_met]
    assert autumn.meetings.get(day=date(2025, 10, 24)).expected().get().name == "Ada"
    assert not Gallery.objects.get(name="Empty").memberships.exists()
    assert "already a gallery" in owner.post(TERM, days | {"name": "autumn"}).text
    load(autumn, calendar(weekly(title="Seminar", day="20251022", count=2, hour=15)))
    assert autumn.meetings.count() == 7


@pytest.mark.parametrize("way", ["page", "admin", "selection"])
def test_deleting_says_what_goes_and_what_stays(gallery, administrator, owner, way):
    slot(gallery, first=date(2025, 3, 28), groups=[group(gallery, "Lab")])
    assert owner.post(TERM, {"delete": "", "confirmation": "Physics"}).status_code == 403
    administrator.post(TERM, {"delete": "", "confirmation": "Chemistry"})
    selected = {"action": "delete_selected", "_selected_action": gallery.pk}
    address, form = {
        "page": (TERM, {"delete": "", "confirmation": "physics"}),
        "admin": (f"/admin/galleries/gallery/{gallery.pk}/delete/", {"post": "yes"}),
        "selection": ("/admin/galleries/gallery/", selected | {"post": "yes"}),
    }[way]
    page = administrator.post(address, selected) if way == "selection" else administrator.get(address)
    assert all(words in page.text for words in ("Meetings: 4<", "held: 1<", "history: 1<", "other galleries: 2<"))
    administrator.post(address, form)
    assert (Gallery.objects.count(), Person.objects.count(), Room.objects.count()) == (0, 2, 1)
    assert "deleted, with 1 mark" in AuditEntry.objects.get(action="gallery").detail


def test_only_administrators_choose_assistants(gallery, administrator, owner):
    form = {"name": "Physics", "time_zone": "UTC", "method": "automatic", "strictness": "standard"}
    form |= {"staff": owner.user.pk, "assistants": account("helper", Role.MEMBER).pk}
    for client, assistants in ((owner, 0), (administrator, 1)):
        assert client.post(f"/admin/galleries/gallery/{gallery.pk}/change/", form).status_code == 302
        assert gallery.assistants.count() == assistants
    assert "assistants" in AuditEntry.objects.get(action="role").detail


def test_an_archived_gallery_offers_no_change_and_takes_none_from_the_admin(gallery, owner, administrator, clock):
    clock.set(moment(11))
    owner.post(TERM, {"archive": ""})
    assert "Add a person" not in owner.get("/galleries/physics/").text
    assert administrator.post(f"/admin/galleries/gallery/{gallery.pk}/change/", {"name": "New"}).status_code == 403
    grace = consenting("Grace")
    administrator.post("/admin/galleries/membership/add/", {"gallery": gallery.pk, "person": grace.pk})
    assert not grace.memberships.exists()
