"""From an empty site to a whole department, in a browser."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.mail import MailServer
from tests.running.steps import choose_in_menu, choose_password, press, set_up
from tests.served import Site, eventually

pytestmark = pytest.mark.slow

COURSES = [f"Course {letter}" for letter in "ABCDEFGHIJKL"]
LABS = ("Lab 1", "Lab 2")


def class_list():
    """300 students, who take three courses each."""
    rows = [
        f"{4000 + n},Student Number{n},student{n}@example.org,{COURSES[(n + step) % 12]},{LABS[n // 150]}"
        for n in range(300)
        for step in (0, 4, 7)
    ]
    return ["id,name,email,course,group", *rows]


def timetable():
    today = datetime.now(UTC).date()
    term = f"{today + timedelta(days=2)},{today + timedelta(days=71)}"
    rows = ["course,title,weekdays,start,end,first day,last day,room,groups"]
    for n, course in enumerate(COURSES):
        hours = f"{8 + n:02}:00,{8 + n:02}:50"
        rows.append(f"{course},Lecture,Mon,{hours},{term},Great Hall,")
        rows += [f"{course},{lab},Thu,{hours},{term},Room {k},{lab}" for k, lab in enumerate(LABS, 1)]
    return rows


def upload(page, label, rows):
    file = {"name": "export.csv", "mimeType": "text/csv", "buffer": "\r\n".join(rows).encode()}
    page.get_by_label(label, exact=True).set_input_files(file)
    press(page, "Preview")
    press(page, "Import")


def link_for(mail, address):
    (message,) = [each for each in mail.received if each["To"] == address]
    return re.search(r"http\S+", message.get_content())[0]


def test_twelve_courses_with_staff_and_300_invited_students_take_at_most_15_submissions(browse, tmp_path, template):
    with MailServer() as mail:
        settings = {"DATABASE_URL": "", "REDIS_URL": "", "EMAIL_URL": f"smtp://127.0.0.1:{mail.port}"}
        with Site(template.data_folder(tmp_path / "data"), **settings) as site:
            site.serve()
            page, submissions = browse(), []
            page.on("request", lambda request: request.method == "POST" and submissions.append(request.url))
            set_up(page, site)
            press(page, "Import a class list")
            upload(page, "Class list", class_list())
            expect(page.get_by_text("75 members")).to_have_count(12)
            press(page, "Import timetables")
            upload(page, "Timetable", timetable())
            expect(page.get_by_text("360 meetings added")).to_be_visible()
            choose_in_menu(page, "Staff")
            lines = [f"lecturer{n}@example.org, {course}" for n, course in enumerate(COURSES)]
            page.get_by_label("One person on each line").fill("\n".join(lines))
            press(page, "Invite all")
            choose_in_menu(page, "Invitations")
            press(page, "Send invitations")
            eventually(lambda: len(mail.received) >= 312, seconds=120)
            assert len(submissions) <= 15
            assert len({message["To"] for message in mail.received}) == len(mail.received) == 312
            choose_in_menu(page, "Rooms")
            for room in ("Great Hall", "Room 1", "Room 2"):
                expect(page.get_by_role("link", name=room)).to_be_visible()

            choose_in_menu(page, "Sign out")
            page.goto(link_for(mail, "lecturer2@example.org"))
            choose_password(page, "curie")
            press(page, "Create account")
            expect(page.get_by_role("heading", level=3)).to_have_text(["Course C"])
            press(page, "Course C")
            press(page, "Timetable")
            press(page, "Lecture")
            expect(page.get_by_role("cell", name="Great Hall")).to_have_count(10)
            page.goto(link_for(mail, "student2@example.org"))
            expect(page.get_by_text("Student Number2").first).to_be_visible()
