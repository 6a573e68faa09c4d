"""What a member sees of their attendance, and what they can ask of staff."""

from datetime import timedelta

import pytest

from faceweb.attendance import decisions
from faceweb.attendance.models import MemberRequest
from faceweb.backoffice.merging import merge
from faceweb.galleries.models import Gallery
from faceweb.runtime import mail
from tests.conftest import add_person, trained
from tests.site.records import MONDAY, group, on_camera, register, slot
from tests.site.test_cameras import meeting_in


@pytest.fixture
def missed(gallery, ada, alan):
    meeting = slot(gallery).meetings.get()
    decisions.decide(meeting, [alan.pk], "present", None)
    assert register(meeting)["Ada"] == "absent"
    return meeting


def contest(member, meeting, reason="I sat at the <back>"):
    return member.post(f"/me/meetings/{meeting.pk}/", {"status": "present", "reason": reason})


def answer(staff, verdict, words=""):
    sent = {"request": MemberRequest.objects.first().pk, verdict: "", "words": words}
    return staff.post("/requests/", sent, follow=True).text


def test_it_shows_the_rate_against_the_threshold_their_hours_and_their_own_next_meeting(
    gallery, missed, member, ada, alan
):
    Gallery.objects.update(threshold=75)
    attended = slot(gallery, MONDAY + timedelta(days=1)).meetings.get()
    decisions.decide(attended, [ada.pk], "present", None, times=decisions.Times(attended.starts, attended.ends))
    meeting_in(gallery, 100, title="Not her lab", groups=[group(gallery, "Lab", alan)])
    meeting_in(gallery, 200, title="Her seminar")
    page = member.get("/me/").text
    for expected in ("1 of 2, needs 75%", "Under the threshold", "1.0 hours", "Next: Her seminar"):
        assert expected in page


def test_check_in_is_offered_only_while_it_can_work(gallery, member, ada):
    def is_offered():
        return "/galleries/physics/check-in/" in member.get("/me/").text

    Gallery.objects.update(remote_check_in=True)
    meeting = meeting_in(gallery, 0)
    assert not is_offered()
    trained(gallery)
    assert is_offered()
    on_camera(meeting, ada, meeting.starts)
    assert not is_offered()


def test_a_contested_mark_is_answered_once_by_its_own_staff(missed, member, owner, outsider, mail_server):
    contest(member, missed, "First try")
    contest(member, missed)
    assert (owner.get("/requests/").text.count("I sat at the &lt;back&gt;"), MemberRequest.objects.count()) == (1, 1)
    assert "Ada" not in outsider.get("/requests/").text + answer(outsider, "grant")
    assert "Say why" in answer(owner, "decline")
    assert register(missed)["Ada"] == "absent"
    answer(owner, "grant", "Sorry for that")
    assert "already" in answer(owner, "decline", "No")
    assert (register(missed)["Ada"], "Sorry for that" in member.get("/me/").text) == ("present", True)
    mail.send_queued()
    assert ["Sorry for that" in message.get_content() for message in mail_server.received] == [True]


@pytest.mark.parametrize(("verdict", "status"), [("grant", "excused"), ("decline", "absent")])
def test_leave_counts_only_once_it_is_granted(gallery, missed, member, owner, verdict, status):
    member.post("/me/leave/", {"galleries": gallery.pk, "first_day": MONDAY, "reason": "Dentist"})
    assert register(missed)["Ada"] == "absent"
    answer(owner, verdict, "As agreed")
    assert register(missed)["Ada"] == status


def test_leave_is_asked_only_of_ones_own_galleries_and_can_be_taken_back(gallery, member, outsider):
    for each in Gallery.objects.all():
        member.post("/me/leave/", {"galleries": each.pk, "first_day": MONDAY, "reason": "Dentist"})
    take_back = f"/me/requests/{MemberRequest.objects.get(gallery=gallery).pk}/take-back/"
    assert (outsider.post(take_back).status_code, MemberRequest.objects.count()) == (404, 1)
    member.post(take_back)
    assert not MemberRequest.objects.exists()


def test_a_request_follows_its_person_through_a_merge(gallery, missed, member, ada, administrator):
    contest(member, missed)
    kept = add_person(gallery, "A. Lovelace")
    merge(kept, ada, administrator.user)
    assert MemberRequest.objects.get().person == kept
