"""A department's class list, through the command and through the pages: 5,000 people in 200 galleries."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import common
from tests.served import Browser, Site, eventually

PEOPLE, GALLERIES = 5000, 200
ADMINISTRATOR_COOKIE = """
from django.test import Client
client = Client()
user = User.objects.create(username="staff", is_staff=True, is_superuser=True)
client.force_login(user, "django.contrib.auth.backends.ModelBackend")
print("sessionid=" + client.session.session_key)
"""
COUNTS = "print(Person.objects.count(), Gallery.objects.count(), Job.objects.count())"
UNFINISHED = "print(Job.objects.filter(state__in=['queued', 'running']).count())"


def class_list(courses_each: int) -> str:
    rows = [
        f"{person:05},Person {person},p{person}@example.org,Course {(person + 7 * turn) % GALLERIES},Lab {person % 3}"
        for person in range(PEOPLE)
        for turn in range(courses_each)
    ]
    return "\n".join(["id,name,email,course,group", *rows])


def by_command(site: Site, content: str) -> float:
    file = site.data / "list.csv"
    file.write_text(content)
    return common.seconds(lambda: site.run("import_people", file))


def by_pages(site: Site, content: str) -> float:
    """Upload, preview and confirm, with the worker running."""
    cookie = site.run("shell", "-v0", "-c", ADMINISTRATOR_COOKIE)
    browser = Browser(site.serve(), cookie)

    def upload_and_confirm() -> None:
        preview = browser.post("/import/", files={"file": ("list.csv", content)}).headers["Location"]
        browser.get(preview).raise_for_status()
        browser.post(preview).raise_for_status()

    spent = common.seconds(upload_and_confirm)
    eventually(lambda: site.run("shell", "-v0", "-c", UNFINISHED) == "0", 600)
    return spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--courses-each", type=int, default=1, choices=range(1, 5))
    content = class_list(parser.parse_args().courses_each)
    for way in (by_command, by_pages):
        with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
            site.run("migrate")
            spent = way(site, content)
            people, galleries, trainings = site.run("shell", "-v0", "-c", COUNTS).split()
            print(f"{way.__name__}: {spent:.1f} s for {people} people in {galleries} galleries; {trainings} trainings")


if __name__ == "__main__":
    main()
