"""A site in use, and each of its pages as Django's test client gets it. For the checks of accessibility."""

import time
from dataclasses import asdict
from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client, override_settings

from faceweb.accounts.first_run import setup_token
from faceweb.accounts.models import Role
from faceweb.api.models import Webhook
from faceweb.attendance import codes, decisions, member_requests
from faceweb.devices.models import Key
from faceweb.enrolment import archive
from faceweb.enrolment.models import SharingRequest
from faceweb.galleries.models import Gallery
from faceweb.recognisers import jobs
from faceweb.runtime.authority import Authority
from faceweb.sso.identity import Identity
from faceweb.staff.models import StaffInvitation
from recognition.images import to_jpeg
from tests import costly_files, faces
from tests.conftest import account, add_person, signed_in, trained
from tests.site.records import see
from tests.site.test_approval import enrolling
from tests.site.test_cameras import meeting_in
from tests.site.test_invitations import invite
from tests.site.test_timetable_imports import calendar, weekly
from tests.site.test_without_a_face import declining

PHYSICS = "/galleries/physics/"
CLASS_LIST = b"id,name,course\n1912,Alan Turing,Physics\n7,Lise Meitner,Physics\n,Emmy,Biology\n,,Biology\n"


def is_page(response):
    return response.headers.get("Content-Type", "").startswith("text/html") and b"<html" in response.content


def upload(client, address, name, content):
    return client.post(address, {"file": SimpleUploadedFile(name, content)}, follow=True)


class BusySite:
    """It adds to what the fixture `addresses` makes: a meeting that is open, and one of each thing that can wait."""

    def __init__(self, gallery, alan, owner, member):
        self.gallery, self.alan, self.owner, self.member = gallery, alan, owner, member
        self.first_run = Client().get(f"/setup/{setup_token()}/")
        self.administrator = signed_in(account("administrator", Role.ADMINISTRATOR))
        self.administrator.post("/sample/", follow=True)
        self.sample = Gallery.objects.get(is_sample=True)
        Gallery.objects.filter(pk=gallery.pk).update(threshold=75, remote_check_in=True)
        self.ada, self.grace = member.user.person, declining(gallery, "Grace")
        self.emmy = enrolling(gallery, "Emmy", face=3).person
        jobs.finish(trained(gallery))

        self.meeting, today = meeting_in(gallery, -20), gallery.today()
        see(self.meeting, self.alan, 15, face=2)
        see(self.meeting, None, 1, face=7)
        decisions.decide(self.meeting, [self.ada.pk], "absent", owner.user)
        decisions.decide(self.meeting, [self.emmy.pk], "excused", owner.user, "Dentist")
        member_requests.contest(self.ada, self.meeting, "present", "I was there")
        member_requests.ask_for_leave(self.ada, gallery, today + timedelta(1), today + timedelta(2), "A wedding")
        outsider = self.sample.roster().first()
        SharingRequest.objects.create(by=owner.user, gallery=gallery, person=outsider)
        outsider.erasure_requests.create()
        self.administrator.post("/staff/", {"email": "new@example.org", "role": "administrator"}, follow=True)
        self.administrator.post(Webhook.objects.get().get_absolute_url(), {"action": "test"}, follow=True)

    def pages(self, addresses):
        yield self.first_run
        yield from self._every_route(addresses)
        yield from self._staff_pages()
        yield from self._previews()
        yield from self._member_pages()
        yield from self._invitations()
        yield from self._guest_pages()

    def _every_route(self, addresses):
        """Many addresses lead to the same page, the same error, or the same empty history in the admin."""
        seen = set()
        for address in addresses:
            response = self.administrator.get(address, follow=True)
            if not is_page(response):
                continue
            path = response.wsgi_request.path
            is_alike = response.status_code != 200 or (path.startswith("/admin/") and path.endswith("/history/"))
            key = response.templates[0].name if is_alike else path
            if key not in seen:
                seen.add(key)
                yield response

    def _staff_pages(self):
        meeting, sample = self.meeting.get_absolute_url(), self.sample.get_absolute_url()
        self.gallery.memberships.create(person=self.sample.roster().last(), since="2020-01-01", until="2020-02-01")
        for address in (
            *(meeting + page for page in ("", "camera/", "code/", f"marks/{self.ada.pk}/")),
            *(sample + page for page in ("", "reports/", "reports/warnings/", "reports/timesheet/")),
            f"{PHYSICS}people/?former",
            f"{PHYSICS}memberships/{self.alan.memberships.get().pk}/",
            self.emmy.get_absolute_url(),
            self.grace.get_absolute_url(),
            f"/staff/{self.owner.user.pk}/",
            "/search/?q=a",
            f"/admin/merge/?person={self.ada.pk}&person={self.alan.pk}",
        ):
            yield self.administrator.get(address)
        yield self.owner.get("/status/")
        yield self.administrator.post("/admin/people/person/add/")
        yield self.owner.post(f"{PHYSICS}timetable/new/", {"title": "Lab"})
        yield self.owner.post(f"{PHYSICS}devices/", {"pair": "", "kiosk-name": "Side door"}, follow=True)

    def _previews(self):
        yield upload(self.administrator, "/import/", "list.csv", CLASS_LIST)
        files = {f"{folder}/{face}.jpg": faces.photo(face).getvalue() for folder, face in (("1912", 4), ("New", 5))}
        reading = upload(self.owner, f"{PHYSICS}import/", "photos.zip", costly_files.zipped(files))
        archive.cut_portraits(self.gallery.drafts.latest("pk").pk)
        yield self.owner.get(reading.wsgi_request.path)

        timetable = upload(self.owner, f"{PHYSICS}timetable/import/", "term.ics", calendar(weekly()).encode())
        yield timetable
        self.owner.post(timetable.wsgi_request.path, follow=True)
        yield self.owner.get(f"{PHYSICS}timetable/series/{self.gallery.series.get().pk}/")

        photo = SimpleUploadedFile("room.jpg", to_jpeg(faces.scene(faces.head(1), faces.head(7))))
        yield self.owner.post(f"{self.meeting.get_absolute_url()}room/", {"photos": photo})
        with override_settings(SENDS_EMAIL=True):
            yield self.owner.post(f"{PHYSICS}reports/warnings/", {"preview": "", "person": self.ada.pk})

    def _member_pages(self):
        own = self.ada.get_absolute_url()
        for address in (
            "/me/",
            "/me/leave/",
            f"/me/meetings/{self.meeting.pk}/",
            f"{own}erase/",
            f"{PHYSICS}check-in/",
        ):
            yield self.member.get(address)
        yield self.member.post(f"{own}badge/", follow=True)
        grace = signed_in(self.grace.user)
        yield grace.get("/me/")
        scanned = grace.get(f"/c/{self.meeting.pk}/{codes.current(self.meeting)}/", follow=True)
        yield grace.post(scanned.wsgi_request.path)

    def _invitations(self):
        new, enrolled = add_person(self.gallery, "Lise"), add_person(self.gallery, "Marie", face=6, shots=[1])
        yield self.owner.post(f"{PHYSICS}invite/", {"person": new.pk}, follow=True)
        [link], [with_photos] = invite(self.owner, new), invite(self.owner, enrolled)
        yield Client().post(link, {"accept": ""})
        yield self.member.get(link)
        yield Client().post(link, {"decline": ""})
        yield Client().post(with_photos, {"decline": ""})
        enrolled.memberships.all().delete()
        yield Client().get(with_photos)
        yield Client().get(StaffInvitation.objects.get().get_absolute_url())

    def _guest_pages(self):
        guest = Client()
        for address in ("/", "/invitations/gone/", "/staff/join/gone/"):
            yield guest.get(address)
        attempts = [guest.post("/sign-in/", {"username": "nobody", "password": "guess"}) for _ in range(6)]
        yield from (attempts[0], attempts[-1])
        yield Client(enforce_csrf_checks=True).post("/sign-in/")
        yield Client(raise_request_exception=False).get("/sign-in/", headers={"Host": "elsewhere.test"})

        Authority.kept()
        with override_settings(SENDS_EMAIL=True, LAN=True):
            answers = [guest.get("/password/reset/"), guest.get("/certificate/")]
        yield from answers

        session, identity = guest.session, Identity("https://provider.test", "1", "new@example.org", True)
        session["sso_unmatched"] = {"identity": asdict(identity), "until": time.time() + 60}
        session.save()
        yield guest.get("/sso/connect/")

        guest.cookies["faceweb_kiosk"] = Key.issue(self.gallery, "Main door", "kiosk", None)
        yield guest.get("/kiosk/")
        yield guest.get("/sign-in/")
