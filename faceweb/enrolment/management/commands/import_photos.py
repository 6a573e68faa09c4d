from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from tqdm import tqdm

from faceweb.enrolment.folder_import import check_open, import_folders
from faceweb.enrolment.folders import AS_NAMED, Answer, File, Folder, Placement, Placer
from faceweb.enrolment.photos import MAX_PHOTOS, Shot, shoot, source_of
from faceweb.galleries.access import gallery_or_new
from faceweb.galleries.configuration import save_gallery
from faceweb.galleries.models import AUTOMATIC, Gallery
from faceweb.people.models import Person
from faceweb.recognisers import jobs
from faceweb.recognisers.models import model_in_use
from faceweb.runtime.command import SiteCommand, progress
from recognition import images, methods

PEOPLE_PER_COMMIT = 100
WHEN_UNSURE = (
    "Name the folder by the right person's id, or import it as a ZIP, whose preview asks. "
    "If the folder's name is right and fits at most one member, add --confirmed."
)
ANOTHER_FACE = "The face is unlike this person's other photos. Take it out or, if it is them, add --confirmed."


class Command(SiteCommand):
    help = "Enrol a folder that has one subfolder per person, named by id, email or name."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument("--gallery", required=True, help="created if there is none of this name")
        parser.add_argument("--method", choices=[AUTOMATIC, *methods.METHODS])
        parser.add_argument("--consent", required=True, help="what these people agreed to, and where that is recorded")
        parser.add_argument(
            "--confirmed", action="store_true", help="each folder is of the person it names, whatever the faces suggest"
        )

    def handle(
        self, *args: Any, folder: Path, gallery: str, method: str | None, consent: str, confirmed: bool, **options: Any
    ) -> None:
        if not consent.strip():
            raise CommandError("--consent must say what these people agreed to.")
        people = images.people_in(folder) if folder.is_dir() else {}
        if not any(people.values()):
            raise CommandError(f"{folder} must hold one subfolder of photos for each person.")
        for path in sorted(folder.iterdir()):
            if path.is_file() and not images.is_clutter(path.name):
                self.note(f"Skipped {path}: It is not in a person's subfolder.")
        chosen = gallery_or_new(gallery)
        check_open(chosen)
        chosen.method = wanted = method or chosen.method
        methods.load(chosen.wanted_method.name, settings.WEIGHTS_DIR)
        placer = Placer(chosen, by=None)
        answer = Answer(AS_NAMED, one_face=True) if confirmed else Answer()
        self.added = self.known = 0
        batch: list[Placement] = []
        # Members first, so that a stray folder with the same face is the one in question.
        labels = sorted(people, key=lambda label: label not in placer.directory)
        for number, label in enumerate(progress(labels, "people"), 1):
            if files := self.files(people[label], placer):
                placement = placer.place(Folder(label, files), answer)
                self.explain(folder / label, placement)
                if placement.new or placement.known:
                    batch.append(placement)
            if batch and (len(batch) == PEOPLE_PER_COMMIT or number == len(people)):
                self.keep(chosen, batch, consent)
                batch = []
        if not self.added and not self.known:
            raise CommandError("No photo could be enrolled.")
        chosen.method = wanted
        if held_back := save_gallery(chosen, by=None):
            self.try_and_switch(chosen, held_back)
        self.train(chosen)
        self.name_the_unenrolled(chosen)
        self.stdout.write(f"{self.added} photos added to {chosen.name}; {self.known} were there already.")

    def files(self, paths: list[Path], placer: Placer) -> list[File]:
        files: list[File] = []
        for path in paths:
            if len(files) == MAX_PHOTOS:
                self.note(f"Skipped {path}: A person may have at most {MAX_PHOTOS} photos.")
                continue
            try:
                files.append(_read(path, placer))
            except (images.UnusableImageError, OSError) as error:
                self.note(f"Skipped {path}: {error}")
        return files

    def explain(self, folder: Path, placement: Placement) -> None:
        if placement.problem:
            self.note(f"Skipped {folder}: {placement.problem}")
        elif not placement.owner:
            self.note(f"Skipped {folder}: {placement.question} {WHEN_UNSURE}")
        elif placement.found_by_file:
            self.note(f"Took {folder} for {placement.owner}, since it has a photo file of theirs.")
        for file in placement.odd:
            if file not in placement.new:
                self.note(f"Skipped {file.name}: {ANOTHER_FACE}")

    def keep(self, gallery: Gallery, batch: list[Placement], consent: str) -> None:
        if gallery.pk is None:  # Only now, so that an import of nothing leaves no gallery behind.
            save_gallery(gallery, by=None)
        self.added += import_folders(gallery, batch, consent, by=None)
        self.known += sum(len(placement.known) for placement in batch)

    def try_and_switch(self, gallery: Gallery, method: str) -> None:
        """Nobody is there to press a button, so `--method` is the confirmation. The result is still shown first."""
        trial = jobs.request(gallery.pk, method)
        self.train(gallery)
        trial.refresh_from_db()
        if trial.error:
            raise CommandError(f"The photos are enrolled, but the trial of {method} failed. {trial.error}")
        self.note(f"Trial of {method}: {_summary(trial.trial_health)}")
        if version := model_in_use(gallery):
            self.note(f"With {version.method}: {_summary(version.health)}")
        self.note(f"Switching to {method}. Kiosks do not work with it; `--method automatic` switches back.")
        gallery.method = method
        save_gallery(gallery, by=None, tried=True)

    def train(self, gallery: Gallery) -> None:
        with tqdm(desc="Training", unit=" photos", disable=None, leave=False) as bar:

            def show(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            jobs.finish(gallery, show)

    def name_the_unenrolled(self, gallery: Gallery) -> None:
        if version := model_in_use(gallery):
            for person in Person.objects.filter(pk__in=version.health.get("not_enrolled", [])):
                self.note(f"{version.method} could not make out the face of {person.name} in any photo.")


def _read(path: Path, placer: Placer) -> File:
    """A file that is enrolled already is not searched for its face again, unless it goes to someone else."""
    with path.open("rb") as file:
        source = source_of(file)
        if known := placer.known.described.get(source):
            return File(str(path), source, placer.comparer.face(known.vector), lambda: _shoot(path))
        shot = shoot(file)
    described = placer.comparer.describe(shot.portrait)
    # A fresh portrait, so that a batch does not hold on to the decoded pixels.
    shot = Shot(source, replace(shot.portrait), described)
    return File(str(path), source, placer.comparer.face(described.vector), lambda: shot)


def _shoot(path: Path) -> Shot:
    try:
        with path.open("rb") as file:
            return shoot(file)
    except (images.UnusableImageError, OSError) as error:
        raise CommandError(f"{path}: {error} Take it out, and import again.") from None


def _summary(health: dict[str, Any]) -> str:
    rate, enrolled = health.get("expected_rate"), f"{health.get('enrolled', 0)} enrolled"
    return f"{enrolled}." if rate is None else f"{enrolled}; {rate:.0%} of photos are named when left out in turn."
