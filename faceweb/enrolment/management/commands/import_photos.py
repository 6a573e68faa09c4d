from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from tqdm import tqdm

from faceweb.core.errors import RefusedError
from faceweb.enrolment.members import Directory, import_shots
from faceweb.enrolment.photos import MAX_PHOTOS, Shot, shoot, source_of
from faceweb.enrolment.suppression import SuppressionList
from faceweb.galleries.access import gallery_or_new
from faceweb.galleries.configuration import save_gallery
from faceweb.galleries.models import AUTOMATIC, Gallery
from faceweb.people.models import Person
from faceweb.recognisers import jobs
from faceweb.recognisers.models import model_in_use
from faceweb.runtime.command import SiteCommand, progress
from recognition import images, methods

PEOPLE_PER_COMMIT = 100


class Command(SiteCommand):
    help = "Enrol a folder that has one subfolder per person, named by id or name."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument("--gallery", required=True, help="created if there is none of this name")
        parser.add_argument("--method", choices=[AUTOMATIC, *methods.METHODS])
        parser.add_argument("--consent", required=True, help="what these people agreed to, and where that is recorded")

    def handle(self, *args: Any, folder: Path, gallery: str, method: str | None, consent: str, **options: Any) -> None:
        if not consent.strip():
            raise CommandError("--consent must say what these people agreed to.")
        people = images.people_in(folder) if folder.is_dir() else {}
        if not any(people.values()):
            raise CommandError(f"{folder} must hold one subfolder of photos for each person.")
        for path in sorted(folder.iterdir()):
            if path.is_file() and not images.is_clutter(path.name):
                self.note(f"Skipped {path}: It is not in a person's subfolder.")
        chosen = gallery_or_new(gallery)
        chosen.method = method or chosen.method
        methods.load(chosen.wanted_method.name, settings.WEIGHTS_DIR)
        directory = Directory(chosen)
        self.added = self.known = 0
        batch: dict[str, list[Shot]] = {}
        for number, (label, paths) in enumerate(progress(people.items(), "people"), 1):
            try:
                if shots := self.shots(paths, directory.to_enrol(label), directory.suppressed):
                    batch[label] = shots
            except RefusedError as refusal:
                self.note(f"Skipped {folder / label}: {refusal}")
            if batch and (len(batch) == PEOPLE_PER_COMMIT or number == len(people)):
                self.keep(chosen, directory, batch, consent)
                batch = {}
        if not self.added and not self.known:
            raise CommandError("No photo could be enrolled.")
        save_gallery(chosen, by=None)
        self.train(chosen)
        self.stdout.write(f"{self.added} photos added to {chosen.name}; {self.known} were there already.")

    def shots(self, paths: list[Path], person: Person | None, suppressed: SuppressionList) -> list[Shot]:
        stored = set(person.photos.values_list("source", flat=True)) if person else set()
        shots: list[Shot] = []
        names: dict[str, str] = {}
        for path in paths:
            try:
                with path.open("rb") as file:
                    source = source_of(file)
                    names[source] = path.name
                    if source in stored:
                        self.known += 1
                    elif len(stored) + len(shots) >= MAX_PHOTOS:
                        self.note(f"Skipped {path}: A person may have at most {MAX_PHOTOS} photos.")
                    else:
                        shots.append(shoot(file))
            except (images.UnusableImageError, OSError) as error:
                self.note(f"Skipped {path}: {error}")
        suppressed.check_folder(person, names)
        return shots

    def keep(self, gallery: Gallery, directory: Directory, batch: dict[str, list[Shot]], consent: str) -> None:
        if gallery.pk is None:  # Only now, so that an import of nothing leaves no gallery behind.
            save_gallery(gallery, by=None)
        self.added += import_shots(gallery, directory, batch, consent, by=None)

    def train(self, gallery: Gallery) -> None:
        with tqdm(desc="Training", unit=" photos", disable=None, leave=False) as bar:

            def show(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            jobs.finish(gallery, show)
        if version := model_in_use(gallery):
            for person in Person.objects.filter(pk__in=version.health.get("not_enrolled", [])):
                self.note(f"{version.method} could not make out the face of {person.name} in any photo.")
