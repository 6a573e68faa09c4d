import re

import pytest
from django.core import mail
from django.test import Client
from django.urls import get_resolver
from websockets.exceptions import InvalidStatus

from faceweb.accounts.first_run import setup_token
from faceweb.accounts.models import AuditEntry, User
from faceweb.api.models import Webhook
from faceweb.attendance import decisions
from faceweb.devices.models import Key, Room
from faceweb.enrolment.models import DraftPhoto
from faceweb.galleries.models import Gallery
from faceweb.recognisers import jobs
from faceweb.recognisers.models import model_in_use
from faceweb.urls import sockets
from tests import faces
from tests.conftest import PASSWORD, trained
from tests.site.records import see, slot


def routes(patterns, prefix=""):
    for each in patterns:
        route = prefix + str(each.pattern).strip("^$")
        yield from routes(each.url_patterns, route) if hasattr(each, "url_patterns") else [route]


@pytest.fixture
def addresses(gallery, alan, owner):
    """Every route of the site, filled in with things that are Alan's or his gallery's."""
    weekly = slot(gallery)
    meeting, draft = weekly.meetings.get(), gallery.drafts.create(by=owner.user, is_roster=False)
    photo = alan.photos.first()
    Key.issue(gallery, "Door", "kiosk", None)
    by_prefix = {
        "people/person": alan,
        "galleries/gallery": gallery,
        "galleries/membership": alan.memberships.get(),
        "recognisers/modelversion": model_in_use(trained(gallery)),
        "recognisers/job": gallery.jobs.first(),
        "accounts/user": owner.user,
        "accounts/auditentry": AuditEntry.objects.first(),
        "trials": jobs.request(gallery.pk, "eigenfaces"),
        "jobs": gallery.jobs.last(),
        "people": alan,
        "marks": alan,
        "photos": photo,
        "meetings": meeting,
        "sightings": see(meeting, alan, 0, face=2),
        "timetable": weekly,
        "days-off": gallery.days_off.create(first_day=meeting.day, last_day=meeting.day, reason="Snow"),
        "devices": Key.objects.get(),
        "import": draft,
        "groups": gallery.groups.create(name="Alan's lab"),
        "webhooks": Webhook.objects.create(url="http://127.0.0.1/Alan"),
        "leave": gallery.leave.create(person=alan, first_day=meeting.day, last_day=meeting.day, reason="Ill"),
        "rooms": Room.objects.create(name="Alan's room"),
    }
    in_zip = DraftPhoto.objects.create(draft=draft, may_be_new=True, ready=True, data=photo.jpeg, box=photo.box)

    def filled(route):
        route = (
            route.replace("<slug:slug>", "physics").replace("<int:photo>", str(in_zip.pk)).replace("<path:id>", "1912")
        )
        for prefix, row in by_prefix.items():
            route = re.sub(rf"{prefix}/<(int:\w+|path:object_id|id)>", f"{prefix}/{row.pk}", route)
        route = re.sub(r"\(\?P<\w+>(\w+)\|[^)]*\)", r"\1", route).replace("\\.", ".")
        return "/" + re.sub(r"\(\?P<\w+>[^)]*\)|<[^>]+>", "0", route)

    return sorted({filled(route) for route in routes(get_resolver().url_patterns)} - {"/sign-out/"})


PUBLIC = {"/", "/try/", "/kiosk/", "/kiosk/worker.js", "/healthz", "/sign-in/", "/api/v1/", "/api/v1/openapi.json"}


def test_every_url_and_socket_keeps_out_guests_members_and_other_staff(addresses, member, outsider, alan, server):
    assert len(addresses) > 100
    guest = Client()
    guest.cookie = ""
    for client in (guest, member, outsider):
        for address in addresses:
            for response in (client.get(address), client.post(address)):
                assert response.status_code < 500, address
                assert b"Alan" not in response.content, address
                if response.status_code < 300 and address not in PUBLIC and not address.startswith("/password/"):
                    assert client is not guest, address
                    assert not re.search(r"physics|/\d", address), address
        for socket in sockets:
            path = str(socket.pattern).replace("<slug:slug>", "physics")
            path = path.replace("people/<int:pk>", f"people/{alan.pk}").replace(
                "<int:pk>", str(alan.marks.get().meeting_id)
            )
            if path != "ws/v1/try/":
                with pytest.raises(InvalidStatus, match="403"):
                    server.camera(path.removeprefix("ws/v1/").strip("/"), cookie=client.cookie)
    assert (alan.photos.count(), alan.marks.count(), Key.objects.get().revoked) == (5, 1, None)


def test_every_page_opens_for_an_administrator(addresses, administrator, alan):
    """But for those of members and kiosks."""
    meeting = alan.marks.get().meeting_id
    answers = {address: administrator.get(address, follow=True).status_code for address in addresses}
    missing = {address for address, status in answers.items() if status not in (200, 401, 403, 405)}
    assert {address for address in missing if "0" not in address.split("/")} == {
        "/galleries/physics/check-in/",
        "/kiosk/next/",
        "/me/leave/",
        f"/me/meetings/{meeting}/",
        f"/meetings/{meeting}/check-in/",
    }


def test_staff_cannot_take_another_gallerys_person_through_the_admin(outsider, ada):
    chemistry = Gallery.objects.get(name="Chemistry")
    outsider.post("/admin/galleries/membership/add/", {"gallery": chemistry.pk, "person": ada.pk})
    lookup = "app_label=galleries&model_name=membership&field_name=person&term=Ada"
    assert outsider.get(f"/admin/autocomplete/?{lookup}").json()["results"] == []
    assert not chemistry.memberships.exists()


def test_the_setup_link_makes_one_administrator_and_then_stops_working(client, transactional_db):
    link, form = f"/setup/{setup_token()}/", {"username": "first", "password1": PASSWORD, "password2": PASSWORD}
    assert client.post("/setup/guess/", form).status_code == 404
    client.post(link, form)
    assert Client().post(link, form | {"username": "second"}).status_code == 404
    assert User.objects.get().is_superuser


def test_signing_in_is_throttled(client, owner):
    for _ in range(5):
        client.post("/sign-in/", {"username": "owner", "password": "guess"})
    assert client.post("/sign-in/", {"username": "owner", "password": PASSWORD}).status_code == 429


def test_an_administrator_sets_roles_and_passwords_and_cannot_lock_everyone_out(administrator):
    form = {"username": "new", "role": "staff", "password1": PASSWORD, "password2": PASSWORD}
    administrator.post("/admin/accounts/user/add/", form)
    new = User.objects.get(username="new")
    assert new.has_perm("galleries.change_gallery")
    assert AuditEntry.objects.get().detail == f"Account {new.pk} is now staff."
    administrator.post(
        f"/admin/accounts/user/{new.pk}/password/",
        {"password1": "a new phrase", "password2": "a new phrase", "usable_password": "true"},
    )
    assert Client().post("/sign-in/", {"username": "new", "password": "a new phrase"}).status_code == 302
    demotion = {"username": "administrator", "role": "member", "is_active": "on"}
    assert (
        "only administrator"
        in administrator.post(f"/admin/accounts/user/{administrator.user.pk}/change/", demotion).text
    )


def test_a_password_is_reset_by_email_where_the_site_sends_any(client, owner, settings):
    assert "sends no email" in client.get("/password/reset/").text
    settings.SENDS_EMAIL = True
    client.post("/password/reset/", {"email": "owner@example.org"})
    form = client.get(re.findall(r"/password/reset/\S+", mail.outbox[0].body)[0]).url
    client.post(form, {"new_password1": "a new phrase", "new_password2": "a new phrase"})
    assert User.objects.get().check_password("a new phrase")


def test_pages_carry_a_strict_policy_and_are_not_cached(owner):
    headers = owner.get("/").headers
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert "no-store" in headers["Cache-Control"]


def test_an_assistant_takes_attendance_and_does_nothing_else(addresses, gallery, alan, member, server):
    trained(gallery).assistants.add(member.user)
    for address in set(addresses) - {"/galleries/physics/take-attendance/"}:  # Their meeting is long over.
        for response in (member.get(address), member.post(address)):
            assert (response.status_code < 500, b"Alan" in response.content) == (True, False), address
    camera = member.post("/galleries/physics/take-attendance/", {"new": ""}).url
    register, meeting = camera.removesuffix("camera/"), gallery.meetings.last()
    decisions.decide(meeting, [alan.pk], "excused", None, "In hospital")
    page = member.get(register).text
    assert ("Alan" in page, "hospital" in page, "/reports/" in page) == (True, False, False)
    with server.camera(f"meetings/{meeting.pk}", cookie=member.cookie) as socket:
        assert socket.wait_for(faces.scene(faces.head(1)), "mark") == "present"
    member.post(register, {"person": alan.pk, "status": "late"})
    assert member.post(f"{register}state/", {"cancel": ""}).status_code == 404
    member.post(f"{register}state/", {"finish": ""})
    assert (meeting.marks.get(person=alan).status, gallery.meetings.last().phase) == ("late", "closed")
    assert [member.get(register + page).status_code for page in ("edit/", f"marks/{alan.pk}/")] == [404, 404]


def test_an_archived_gallery_is_read_but_not_changed(gallery, alan, owner):
    meeting = slot(gallery).meetings.get()
    sighting, secret = see(meeting, alan, 0), Key.issue(gallery, "Program", "write", None)
    Gallery.objects.update(archived=gallery.today())
    for address in (meeting.get_absolute_url(), f"/sightings/{sighting.pk}/", "/galleries/physics/people/new/"):
        assert owner.get(address).status_code == 200
        assert "is archived" in owner.post(address, {"person": alan.pk, "status": "absent", "name": "New"}).text
    program = Client(headers={"Authorization": f"Bearer {secret}"})
    answers = [call("/api/v1/galleries/physics/meetings/").status_code for call in (program.get, program.post)]
    assert (answers, alan.marks.get().status) == ([200, 409], "present")
