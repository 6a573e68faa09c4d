"""Times the features that take no photos on the site of benchmarks/campus.py, in a usual gallery and the largest."""

import io
import tempfile
from datetime import timedelta
from functools import partial

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db.models import F, Value
from django.db.models.functions import Concat
from django.test import Client, override_settings

from benchmarks.timing import account, browser, fetch, submit, timed
from faceweb.accounts.models import Role
from faceweb.attendance import badges, codes, member_requests
from faceweb.backoffice.terms import archive
from faceweb.devices.kiosks import KIOSK_COOKIE
from faceweb.devices.models import Key
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.runtime import mail
from faceweb.schedule import meetings
from tests.mail import MailServer

TERM = timedelta(weeks=15)
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]


def upload_and_confirm(client: Client, path: str, name: str, content: str) -> None:
    preview = submit(client, path, {"file": SimpleUploadedFile(name, content.encode())}).url
    fetch(client, preview)
    submit(client, preview)


def run_command(command: str, name: str, content: str, *options: str) -> None:
    with tempfile.NamedTemporaryFile("w", suffix=name) as file:
        file.write(content)
        file.flush()
        call_command(command, file.name, *options, stdout=io.StringIO(), stderr=io.StringIO())


def timetable_csv(galleries: list[Gallery]) -> str:
    """Five lines a week for each, for a term."""
    first = galleries[0].today() + timedelta(days=1)
    rows = [
        f"{gallery},Lab {day},{day},{first},{first + TERM},{15 + gallery.pk % 4}:00,{15 + gallery.pk % 4}:50,"
        f"Room {gallery.pk // 4}"
        for gallery in galleries
        for day in WEEKDAYS
    ]
    return "\n".join(["course,title,weekdays,first day,last day,start,end,room", *rows])


def calendar(gallery: Gallery) -> str:
    first = gallery.today() + timedelta(days=1)
    events = [
        f"BEGIN:VEVENT\nUID:{hour}\nSUMMARY:Lab {hour}\nDTSTART:{first:%Y%m%d}T{hour}0000\n"
        f"DTEND:{first:%Y%m%d}T{hour}5000\nRRULE:FREQ=DAILY;COUNT={TERM.days}\nEND:VEVENT"
        for hour in range(15, 20)
    ]
    return "\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *events, "END:VCALENDAR"])


def time_imports(client: Client, gallery: Gallery) -> None:
    base, option = f"/galleries/{gallery.slug}", f"--gallery={gallery}"
    known = [f"{each.code},{each.name},Lab {each.pk % 5}" for each in gallery.roster()]
    new = [f"n{number},Newcomer {number},Lab {number % 5}" for number in range(len(known))]
    files = {
        "a class list, half of it new": (
            "import/",
            "import_people",
            "l.csv",
            "\n".join(["id,name,group", *known, *new]),
        ),
        "a timetable in CSV": ("timetable/import/", "import_timetable", "t.csv", timetable_csv([gallery])),
        "a timetable in iCalendar": ("timetable/import/", "import_timetable", "t.ics", calendar(gallery)),
    }
    for label, (page, command, *file) in files.items():
        timed(f"{gallery}: {label}, by pages", partial(upload_and_confirm, client, f"{base}/{page}", *file))
        timed(f"{gallery}: {label}, by command", partial(run_command, command, *file, option))


def time_term(client: Client, gallery: Gallery) -> None:
    page = f"/galleries/{gallery.slug}/term/"
    copy = {"copy": "", "name": "Next term", "first_day": gallery.today() + TERM, "with_members": "on"}
    timed(f"{gallery}: the page for the end of term", partial(fetch, client, page))
    timed(f"{gallery}: copying it", partial(submit, client, page, copy))
    gallery.meetings.filter(day=gallery.today()).delete()  # One that is under way could not be archived.
    timed(f"{gallery}: archiving it", partial(submit, client, page, {"archive": ""}))
    bring_back = partial(submit, client, page, {"bring_back": ""})
    timed(f"{gallery}: bringing it back", bring_back, prepare=partial(archive.archive, gallery, None))
    timed(f"{gallery}: deleting it", partial(submit, client, page, {"delete": "", "confirmation": gallery.name}))


def time_mail(client: Client, gallery: Gallery) -> None:
    everyone = {"person": list(gallery.roster().values_list("pk", flat=True))}
    invite = partial(submit, client, f"/galleries/{gallery.slug}/invite/", everyone)
    timed(f"{gallery}: inviting everyone", invite)
    timed(f"{gallery}: sending those emails, with the mail server's share", mail.send_queued, prepare=invite)
    warnings = f"/galleries/{gallery.slug}/reports/warnings/"
    timed(f"{gallery}: warning all who are below", partial(submit, client, warnings, everyone | {"send": ""}))


def time_one_member(client: Client, gallery: Gallery) -> None:
    person, other = gallery.roster().filter(user=None)[:2]
    first_day, today = gallery.slots.get().first_day, gallery.today()
    days = {"first_day": first_day, "last_day": today, "reason": "Ill"}
    report = f"/galleries/{gallery.slug}/reports/people/{person.pk}/"
    timed(f"{gallery}: leave for all past meetings", partial(submit, client, report, days))
    kept = dict.fromkeys(["code", "name", "email"], person.pk)
    merge = f"/admin/merge/?person={person.pk}&person={other.pk}"
    timed(f"{gallery}: merging two members", partial(submit, client, merge, kept))

    for each in gallery.roster():
        member_requests.ask_for_leave(each, gallery, today - timedelta(days=7), today, "Ill")
    grant = {"request": person.member_requests.get(gallery=gallery).pk, "grant": ""}
    timed(f"{gallery}: the list of requests, one from each member", partial(fetch, client, "/requests/"), 3)
    timed(f"{gallery}: granting one", partial(submit, client, "/requests/", grant), 3)


def time_checking_in(gallery: Gallery) -> None:
    person, first = gallery.roster()[:2]
    user, kiosk, meeting = (
        account(Role.MEMBER),
        Client(SERVER_NAME="localhost"),
        meetings.start_unplanned(gallery, None),
    )
    Person.objects.filter(user=user).update(user=None)
    Person.objects.filter(pk=person.pk).update(user=user)
    kiosk.cookies[KIOSK_COOKIE] = Key.issue(gallery, "Door", Key.Scope.KIOSK, None)
    secrets, phone = badges.issue(person, user), browser(user)

    def by_pin(shown: str) -> None:
        assert "greeting" in submit(kiosk, "/kiosk/pin/", {"pin": shown}, 200).json()

    def by_code() -> None:
        page = phone.get(f"/c/{meeting.pk}/{codes.current(meeting)}/")["Location"]
        fetch(phone, page)
        submit(phone, page, expected=200)

    by_pin(badges.issue(first, user).pin)
    timed(f"{gallery}: a check-in by PIN", partial(by_pin, secrets.pin), 5)
    timed(f"{gallery}: a check-in by a badge's text", partial(by_pin, secrets.token), 5)
    timed(f"{gallery}: a check-in by the code alone, in three requests", by_code, 5)
    meeting.delete()


def time_whole_site(client: Client) -> None:
    today, lines = Gallery.objects.all()[0].today(), timetable_csv(list(Gallery.objects.all()))
    timed(
        "all galleries: a timetable, by pages",
        partial(upload_and_confirm, client, "/timetables/import/", "t.csv", lines),
    )
    timed("all galleries: the page of invitations", partial(fetch, client, "/invitations/"))
    days = {"first_day": today + timedelta(days=7), "last_day": today + timedelta(days=20), "reason": "Winter"}
    timed("all galleries: two weeks of holidays", partial(submit, client, "/holidays/", days))


def measure() -> None:
    client = browser(account(Role.ADMINISTRATOR))
    Person.objects.update(email=Concat(F("code"), Value("@example.org")))
    with MailServer() as server:
        smtp = {"EMAIL_BACKEND": "django.core.mail.backends.smtp.EmailBackend", "EMAIL_HOST": "127.0.0.1"}
        with override_settings(SENDS_EMAIL=True, EMAIL_PORT=server.port, **smtp):
            for gallery in Gallery.objects.filter(name__in=["Course 75", "Large"]):
                time_checking_in(gallery)
                for part in (time_imports, time_mail, time_one_member, time_term):
                    part(client, gallery)
            time_whole_site(client)
