from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from faceweb.recognisers import evaluation_report
from faceweb.runtime.command import SiteCommand, progress
from recognition import methods
from recognition.evaluation import Evaluation, WholePicture, evaluate
from recognition.images import people_in
from recognition.methods import METHODS

STAGES = ("read", "find", "describe", "match")


class Command(SiteCommand):
    help = "Measure methods on a folder with one subfolder per person. Nothing is stored."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument("--method", nargs="+", action="extend", choices=METHODS, help="default: all at hand")
        parser.add_argument("--finder", choices=[*METHODS, "none"], help="another method's finder; none if cropped")
        parser.add_argument("--enrol", type=int, default=9, help="photos per person; at least one is left to test")
        parser.add_argument(
            "--plain", action="store_true", help="PCA and LDA as published: no population, no threshold"
        )
        parser.add_argument("--people", type=int, help="enrol only this many; the rest are strangers")
        parser.add_argument("--report", type=Path, metavar="FILE.html")

    def handle(self, *args: Any, folder: Path, method: list[str] | None, report: Path | None, **options: Any) -> None:
        people = people_in(folder) if folder.is_dir() else {}
        if not any(people.values()):
            raise CommandError(f"{folder} must hold one subfolder of photos for each person.")
        if report and not report.parent.is_dir():
            raise CommandError(f"There is no folder {report.parent} for the report.")
        names = method or [name for name, each in METHODS.items() if each.is_available(settings.WEIGHTS_DIR)]
        results = {name: self.measure(name, people, options) for name in names}
        first = results[names[0]]
        for path, cause in first.unreadable.items():
            self.note(f"Skipped {path}: {cause}")
        if not first.samples:
            raise CommandError("No file could be read.")
        self.row("method", [*(f"{rate} %" for rate in first.rates), *(f"{stage} ms" for stage in STAGES)])
        for name, result in results.items():
            rates = ["-" if rate is None else f"{rate:.1f}" for rate in result.rates.values()]
            self.row(name, [*rates, *(f"{result.milliseconds.get(stage, 0):.2f}" for stage in STAGES)])
        if report:
            try:
                report.write_text(evaluation_report.report(folder.resolve().name, results), encoding="utf-8")
            except OSError as error:
                raise CommandError(f"The report cannot be written to {report}: {error.strerror}.") from None

    def measure(self, name: str, people: dict[str, list[Path]], options: dict[str, Any]) -> Evaluation:
        pipeline = methods.load(name, settings.WEIGHTS_DIR)
        if finder := options["finder"]:
            chosen = WholePicture() if finder == "none" else METHODS[finder].finder(settings.WEIGHTS_DIR)
            pipeline = replace(pipeline, finder=chosen)
        cropper = None if finder == "none" else methods.best_finder(settings.WEIGHTS_DIR)
        return evaluate(
            pipeline,
            people,
            cropper,
            enrol=options["enrol"],
            plain=options["plain"],
            max_people=options["people"],
            progress=lambda rows: progress(rows, "photos"),
        )

    def row(self, name: str, cells: list[str]) -> None:
        self.stdout.write(name.ljust(12) + "".join(cell.rjust(12) for cell in cells))
