"""What the register, the camera page and the reports show and say."""

import html
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import translation

from faceweb.accounts.models import Role
from faceweb.attendance.portraits import initials
from faceweb.attendance.tallies import Tally, total
from faceweb.attendance.templatetags.reasons import translated_reason
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person, Photo
from tests.conftest import account, signed_in
from tests.site.records import MONDAY, at_kiosk, consenting, group, moment, on_camera, register
from tests.site.registers.steps import DAY, PHYSICS, TUESDAY, excuse, hours_at, meeting_at, press, set_mark


def tap(client, meeting, person, status):
    return client.post(f"{meeting.get_absolute_url()}marks/", {"person": person.pk, "status": status})


def messages(client, address, fields):
    return [(each.level_tag, str(each)) for each in client.post(address, fields, follow=True).context["messages"]]


def with_photo(person, **fields):
    return Photo.objects.create(person=person, source="a hash", box=[], jpeg=b"", **fields)


def portraits_shown(client, meeting):
    return {int(pk) for pk in re.findall(r'src="/photos/(\d+)', client.get(meeting.get_absolute_url()).text)}


def assistant_of(gallery):
    user = account("assistant", Role.MEMBER)
    gallery.assistants.add(user)
    return signed_in(user)


def test_one_tap_marks_a_person_and_a_second_keeps_what_the_camera_saw(clock, gallery, staff, ada, alan):
    meeting = meeting_at(gallery, 9, 10)
    on_camera(meeting, ada, clock.set(moment(9)))
    assert re.search(rf'id="late-{alan.pk}"[^>]*aria-pressed="true"', tap(staff, meeting, alan, "late").text)
    tap(staff, meeting, ada, "present")
    assert (register(meeting), meeting.marks.get(person=ada).source) == ({"Ada": "present", "Alan": "late"}, "camera")


def test_a_tap_that_is_refused_says_so_and_names_nobody(gallery, staff, ada):
    meeting, stranger = meeting_at(gallery, 9, 10), consenting("Grace")
    answer = tap(staff, meeting, stranger, "present").text
    assert "Only those who are members" in answer
    assert "Grace" not in answer
    assert tap(staff, meeting, ada, "asleep").status_code == 400
    assert register(meeting) == {}


def test_portraits_are_approved_photos_of_consenting_members_and_for_their_staff_alone(gallery, staff, ada, alan):
    meeting = meeting_at(gallery, 9, 10, day=MONDAY - DAY)
    today, former, declined = meeting_at(gallery, 9, 10), consenting("Grace", gallery), consenting("Emmy", gallery)
    shown = with_photo(ada)
    with_photo(alan, approved=False), with_photo(former), with_photo(declined)
    former.memberships.update(until=MONDAY - DAY)
    Person.objects.filter(pk=declined.pk).update(consent="declined")
    assert "Grace" in staff.get(meeting.get_absolute_url()).text
    assert portraits_shown(staff, meeting) == portraits_shown(staff, today) == {shown.pk}
    assert portraits_shown(assistant_of(gallery), today) == set()
    assert [initials(name) for name in ("ada King Lovelace", "Ada", " ")] == ["AL", "A", ""]
    assert [initials(name) for name in ("Sample student 01", "Ada Lovelace (guest)", "李 明")] == ["SS", "AL", "李明"]


@pytest.mark.parametrize("page", ["", "arrivals/"])
def test_more_people_take_no_more_queries(gallery, staff, ada, page):
    address = meeting_at(gallery, 9, 10).get_absolute_url() + page
    staff.get(address)
    with CaptureQueriesContext(connection) as few:
        staff.get(address)
    for number in range(5):
        with_photo(consenting(f"Member {number}", gallery))
    with CaptureQueriesContext(connection) as more:
        staff.get(address)
    assert len(more) == len(few)


def test_every_page_gives_the_same_counts(clock, gallery, staff, ada, alan):
    on_leave, missing, guest, other, former = (
        consenting(name, gallery) for name in ("Grace", "Emmy", "Guest", "Other", "Former")
    )
    Gallery.objects.update(threshold=75)
    lab = group(gallery, "Lab", ada, alan, on_leave, missing, former)
    meeting, cancelled = meeting_at(gallery, 9, 10, groups=[lab]), meeting_at(gallery, 11, 12)
    page = meeting.get_absolute_url()
    excuse(staff, on_leave, MONDAY, MONDAY)
    for person, minute in ((ada, 0), (guest, 1), (alan, 30)):
        on_camera(meeting, person, clock.set(moment(9, minute)))
    set_mark(staff, meeting, former, "absent")

    count, camera, projector = (
        staff.get(page).context["count"],
        staff.get(f"{page}arrivals/"),
        staff.get(f"{page}code/"),
    )
    assert (count.tally, count.unmarked) == (Tally(present=2, late=1, excused=1, absent=1), 1)
    assert len(staff.get(page).context["lines"]) == 6
    assert [line.person for line in staff.get(f"{page}?status=none").context["lines"]] == [missing]
    assert "3 of 5 here" in camera.text
    assert "2 still missing" in camera.text
    assert [line.person for line in camera.context["missing"]] == [missing, former]
    assert (projector.context["here"], projector.context["expected"]) == (3, 5)

    on_camera(cancelled, missing, clock.set(moment(11)))
    press(staff, cancelled, "cancel")
    former.memberships.update(until=MONDAY)
    clock.set(moment(9, day=TUESDAY))
    closed = staff.get(page).context["count"]
    assert (closed.here, closed.expected, closed.tally.percent) == (3, 5, 60)
    assert dict(staff.get(f"{PHYSICS}meetings/").context["meetings"])[meeting] == closed.tally
    report = staff.get(f"{PHYSICS}reports/").context
    assert [(each, percent) for each, percent, *_ in report["trend"]] == [(meeting, 60)]
    by_person = {row.person: row.tally for row in report["rows"]}
    assert total(by_person.values()) == closed.tally
    assert by_person[other] == Tally()
    assert report["below_threshold"] == len(staff.get(f"{PHYSICS}reports/warnings/").context["rows"]) == 1
    own_record = own_page(missing)["overall"]
    assert own_record == staff.get(f"{PHYSICS}reports/people/{missing.pk}/").context["tally"] == Tally(absent=1)
    assert own_record == by_person[missing]


def test_an_open_register_says_when_a_guest_has_come_who_is_not_in_its_list(clock, gallery, staff, ada, alan):
    meeting = meeting_at(gallery, 9, 10, groups=[group(gallery, "Lab", ada)])
    page = staff.get(meeting.get_absolute_url()).text
    for person, is_hidden in ((ada, True), (alan, False)):
        on_camera(meeting, person, clock.set(moment(9)))
        page = staff.get(html.unescape(re.search(r'hx-get="(.*?/changes/.*?)"', page)[1])).text
        assert ("hidden" in re.search('<p id="list-outdated".*?>', page)[0]) == is_hidden


def own_page(person):
    person.user = account("member", Role.MEMBER)
    person.save(update_fields=["user"])
    return signed_in(person.user).get("/me/").context


def test_a_members_hours_are_those_of_the_timesheet_also_where_meetings_overlap(clock, gallery, staff, ada):
    for meeting in (meeting_at(gallery, 9, 12), meeting_at(gallery, 9, 12, title="Lab")):
        on_camera(meeting, ada, moment(9)), on_camera(meeting, ada, moment(11))
    [standing] = own_page(ada)["standings"]
    assert standing.hours == staff.get(f"{PHYSICS}reports/timesheet/").context["sheet"].hours == 2


def test_two_people_of_one_name_are_told_apart_on_every_page(clock, gallery, staff, ada):
    twins = [consenting(name, gallery) for name in ("Twin", "Other")]
    for twin, email in zip(twins, ("twin@example.org", ""), strict=True):
        twin.name, twin.code, twin.email = "ADA", "", email
        twin.save()
    meeting = meeting_at(gallery, 9, 10)
    page, details = meeting.get_absolute_url(), ["(ada)", "(twin@example.org)", f"({twins[1].code})"]

    def shown(client, address):
        text = client.get(address).text
        return [detail for detail in details if detail in text]

    assert shown(staff, f"{page}arrivals/") == details
    sightings = [on_camera(meeting, person, clock.set(moment(9))) for person in (ada, *twins)]
    reports = [f"{PHYSICS}reports/{each}" for each in ("", "in/", "hours/", "timesheet/")]
    for address in (page, f"{page}arrivals/", "/history/", f"/sightings/{sightings[0].pk}/", *reports):
        assert shown(staff, address) == details, address
    for_assistant = assistant_of(gallery).get(page).text
    assert "twin@example.org" not in for_assistant
    assert twins[0].code in for_assistant


def test_report_columns_name_their_meeting(gallery, staff, ada, clock):
    for meeting in (meeting_at(gallery, 9, 10, title="Optics"), meeting_at(gallery, 11, 12, title="Waves")):
        on_camera(meeting, ada, clock.set(meeting.starts))
    columns = re.findall(r'<th class="meeting-column">(.*?)</th>', staff.get(f"{PHYSICS}reports/").text)
    assert [re.sub("<.*?>", " ", each).split() for each in columns] == [
        ["Optics", "24", "Mar", "09:00"],
        ["Waves", "24", "Mar", "11:00"],
    ]


def test_what_changed_nothing_is_not_called_a_success(clock, gallery, staff, ada, settings):
    settings.SENDS_EMAIL = True
    meeting = meeting_at(gallery, 9, 10)
    page, sighting = meeting.get_absolute_url(), on_camera(meeting, ada, clock.set(moment(9)))
    unknown = gallery.sightings.create(camera=sighting.camera, at=moment(9))
    failed = gallery.sightings.create(camera=sighting.camera, at=moment(9), person=ada, failure="flat")
    assert messages(staff, page, {"person": ada.pk, "status": "late"}) == [("success", "1 mark changed.")]
    for address, fields in [
        (page, {"person": ada.pk, "status": "late"}),
        (page, {"status": "late"}),
        (f"{page}room/", {"apply": ""}),
        (f"{page}room/", {"apply": "", "person": ada.pk}),
        (f"/sightings/{unknown.pk}/", {"person": ""}),
        (f"/sightings/{sighting.pk}/", {"undo": ""}),
        (f"/sightings/{failed.pk}/lift-pause/", {}),
        (f"{PHYSICS}reports/people/{ada.pk}/", {"withdraw": 999}),
        (f"{PHYSICS}reports/warnings/", {"send": "", "person": ada.pk}),
        (f"{PHYSICS}reports/warnings/", {"save": "", "threshold": ""}),
    ]:
        [(level, text)] = messages(staff, address, fields)
        assert level in ("info", "error"), text


@pytest.mark.parametrize(
    ("starts", "ends", "arrived", "left", "hours"),
    [(22, 6, "21:30", "06:30", 9), (22, 6, "00:30", "06:00", 5.5), (9, 17, "09:00", "01:00", 16)],
)
def test_times_of_day_get_their_dates_from_the_shift(works, staff, ada, starts, ends, arrived, left, hours):
    shift = meeting_at(works, starts, ends)
    page = f"{shift.get_absolute_url()}marks/{ada.pk}/"
    staff.post(page, {"times": "", "since": arrived, "until": left, "reason": "On paper"})
    assert hours_at(shift, ada) == hours
    assert f'value="{left}"' in staff.get(page, headers={"Accept-Language": "de"}).text


def test_leaving_before_arriving_is_refused(works, staff, ada):
    shift = meeting_at(works, 9, 17)
    times = {"times": "", "since": "09:00", "until": "08:00", "reason": "On paper"}
    assert "leave after they arrive" in staff.post(f"{shift.get_absolute_url()}marks/{ada.pk}/", times).text
    assert register(shift) == {}


def test_offers_and_stored_reasons_are_put_into_words_when_they_are_shown(clock, works, ada, monkeypatch):
    meeting_at(works, 9, 17)
    at_kiosk(works, ada, clock.set(moment(9)))
    offer = at_kiosk(works, ada, clock.set(moment(12))).offers[0]
    with translation.override("de"):
        catalogue = translation.trans_real.catalog()._catalog._catalogs[0]
        monkeypatch.setitem(catalogue, "Check out", "Gehen")
        monkeypatch.setitem(catalogue, "The mark was cleared.", "Gelöscht.")
        assert offer.label == "Gehen"
        assert translated_reason("The mark was cleared. Yes") == "Gelöscht. Yes"
        assert translated_reason("Yes") == "Yes"
    assert offer.label == "Check out"
