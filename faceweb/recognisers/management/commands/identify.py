import json
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError

from faceweb.galleries.access import gallery_named
from faceweb.recognisers import jobs
from faceweb.recognisers.recogniser import Recogniser, recogniser_for
from faceweb.runtime.command import SiteCommand
from recognition import images, methods
from recognition.pipeline import Verdict
from recognition.tracking import Track, Tracker


class Command(SiteCommand):
    help = "Name the faces in photos, folders and videos. Nothing is recorded."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", metavar="PATH")
        parser.add_argument("--gallery", required=True)
        parser.add_argument("--json", action="store_true", dest="as_json", help="a line of JSON per photo or frame")

    def handle(self, *args: Any, paths: list[str], gallery: str, as_json: bool, **options: Any) -> None:
        chosen = gallery_named(gallery)
        methods.load(chosen.wanted_method.name, settings.WEIGHTS_DIR)
        jobs.finish(chosen)
        recogniser = recogniser_for(gallery_named(gallery))
        readable = False
        for path in paths:
            for file in map(str, images.files_in(Path(path))) if Path(path).is_dir() else [path]:
                for line in lines(recogniser, file):
                    readable |= "error" not in line
                    self.stdout.write(json.dumps(line) if as_json else in_words(line))
        if not readable:
            raise CommandError("No file could be read.")


def lines(recogniser: Recogniser, file: str) -> Iterator[dict[str, Any]]:
    try:
        if Path(file).suffix.lower() in images.VIDEO_SUFFIXES:
            tracker = Tracker(recogniser.pipeline, recogniser.model, liveness=not recogniser.method.from_paper)
            for number, frame in enumerate(images.read_video(Path(file))):
                faces = [judged(recogniser, t) | {"track": t.id, "live": t.live} for t in tracker.step(frame)]
                yield {"file": file, "frame": number, "faces": faces}
        else:
            verdicts = recogniser.identify_photo(Path(file))
            yield {"file": file, "faces": [judged(recogniser, verdict) for verdict in verdicts]}
    except images.UnusableImageError as error:
        yield {"file": file, "faces": [], "error": str(error)}


def judged(recogniser: Recogniser, seen: Verdict | Track) -> dict[str, Any]:
    nearest = recogniser.member(seen.match.nearest if seen.match else None)
    scores = {"nearest": nearest and nearest.name, "score": seen.match and round(seen.match.score, 3)}
    return recogniser.face_json(seen.face, seen.person) | scores


def in_words(line: dict[str, Any]) -> str:
    names = ", ".join(face["person"] or "unknown" for face in line["faces"]) or "no face"
    frame = f", frame {line['frame']}" if "frame" in line else ""
    return f"{line['file']}{frame}: {line.get('error', names)}"
