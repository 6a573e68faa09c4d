from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from faceweb.core.conflicts import retrying
from faceweb.people.models import Person
from faceweb.privacy.erasure import erase
from faceweb.runtime.command import SiteCommand


class Command(SiteCommand):
    help = "Delete all that is held on one person: photos, models, sightings, marks and account."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("who", metavar="ID_OR_NAME")
        parser.add_argument("--yes", action="store_true", help="confirm; it cannot be undone")

    def handle(self, *args: Any, who: str, yes: bool, **options: Any) -> None:
        people = list(Person.objects.filter(code=who) or Person.objects.filter(name=who))
        if not people:
            raise CommandError(f"Nobody has the id or name “{who}”.")
        if len(people) > 1:
            raise CommandError(
                f"Several people have that name. Give one of the ids {', '.join(p.code for p in people)}."
            )
        if not yes:
            raise CommandError(f"This would erase {people[0].name} (id {people[0].code}) for good. Add --yes to do it.")
        retrying(lambda: erase(people[0], by=None))
        self.stdout.write("Erased.")
