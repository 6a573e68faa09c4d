"""Each form is sent three times at once, as by an impatient thumb, and then once more, as by a reload."""

import re
import secrets
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.utils import timezone

from faceweb.accounts.models import User
from faceweb.devices.models import Key, Pairing
from faceweb.galleries.models import Gallery
from faceweb.runtime import submissions
from faceweb.runtime.models import Submission
from tests.conftest import PASSWORD, add_person
from tests.served import Browser

DEVICES = "/galleries/physics/devices/"
NEW_KEY = {"issue": "", "key-name": "Payroll", "key-scope": "read"}


def repeatedly(browser, path, fields, **options):
    """The one answer that all four must get."""
    token = secrets.token_hex(16)
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(lambda _: browser.post(path, fields, token, **options), range(3)))
    answers.append(browser.post(path, fields, token, **options))
    assert (
        len({(each.status_code, each.headers.get("Location"), each.text, str(each.cookies)) for each in answers}) == 1
    )
    return answers[-1]


def test_staffs_forms_are_carried_out_once(server, gallery, owner):
    browser, today = Browser(server, owner.cookie), gallery.today()
    line = {
        "title": "Lecture",
        "starts": "09:00",
        "ends": "10:00",
        "first_day": today,
        "opens_early": 5,
        "late_after": 5,
    }
    for path, fields in {
        "/new-gallery/": {"name": "Biology", "time_zone": "UTC"},
        "/galleries/physics/timetable/new/": line,
        "/galleries/physics/timetable/": {"reason": "Snow", "first_day": today},
        "/galleries/physics/people/new/": {"name": "Grace"},
        "/admin/galleries/gallery/add/": {"name": "Botany", "time_zone": "UTC", "strictness": "standard"},
    }.items():
        assert repeatedly(browser, path, fields).status_code == 302, path
    assert repeatedly(browser, "/galleries/physics/import/", {}, files={"file": ("a.csv", b"id,name\n1,Ada")}).ok
    made = (Gallery.objects, gallery.slots, gallery.days_off, gallery.memberships, gallery.drafts)
    assert [rows.count() for rows in made] == [3, 1, 1, 1, 1]


def test_a_key_is_made_once_and_shown_again_only_to_that_page_for_an_hour(server, owner):
    browser, token = Browser(server, owner.cookie), secrets.token_hex(16)
    [secret] = re.findall(r"fw_[\w-]+", repeatedly(browser, DEVICES, NEW_KEY).text)
    assert Key.of_program(f"Bearer {secret}") == Key.objects.get()
    assert secret.encode() not in bytes(Submission.objects.get().answer)

    assert "fw_" in browser.post(DEVICES, NEW_KEY, token).text
    assert "already sent" in Browser(server).post(DEVICES, NEW_KEY, token).text
    Submission.objects.update(at=timezone.now() - timedelta(hours=2))
    submissions.forget_old()
    assert "already sent" in browser.post(DEVICES, NEW_KEY, token).text
    assert Key.objects.count() == 2


def test_agreeing_twice_signs_in_and_pairing_twice_pairs(server, gallery, owner):
    grace = add_person(gallery, "Grace")
    invited = repeatedly(Browser(server, owner.cookie), "/galleries/physics/invite/", {"person": grace.pk})
    link = re.findall(r"/invitations/[\w-]+/", invited.text)[0]
    account = {"accept": "", "username": "grace", "password1": PASSWORD, "password2": PASSWORD}
    agreed = repeatedly(Browser(server), link, account)
    assert "Grace" in Browser(server, f"sessionid={agreed.cookies['sessionid']}").get("/me/").text
    assert "HttpOnly" in agreed.headers["Set-Cookie"]
    assert (User.objects.filter(username="grace").count(), grace.consent_records.count()) == (1, 1)

    paired = repeatedly(Browser(server), "/kiosk/", {"code": Pairing.offer(gallery, "Door", owner.user)})
    assert Key.of_kiosk(paired.cookies["faceweb_kiosk"]) == Key.objects.get()


def test_the_same_after_something_else_is_no_repeat_nor_is_a_wrong_password(server, gallery, owner, ada):
    browser, token = Browser(server, owner.cookie), secrets.token_hex(16)
    register = browser.post("/galleries/physics/take-attendance/").headers["Location"].removesuffix("camera/")
    for status in ("present", "absent", "present"):
        browser.post(register, {"person": ada.pk, "status": status}, token)
    assert ada.marks.get().status == "present"
    guesses = [Browser(server).post("/sign-in/", {"username": "owner", "password": "guess"}, token) for _ in range(5)]
    assert guesses[-1].status_code == 429
