"""The XML parts inside an XLSX file, parsed as a stream and within limits."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO
from xml.parsers import expat

from django.utils.translation import gettext, gettext_lazy

from faceweb.core import zips
from faceweb.core.errors import RefusedError

MAX_UNPACKED_BYTES = 100 * 2**20
MAX_ELEMENTS = 5_000_000  # in all parts; 100 MB of real cells have fewer
MAX_INDEX_ELEMENTS = 20_000  # in a part that only lists sheets or other parts
MAX_DEPTH = 64
MAX_NAMES = 5000  # of elements and attributes
MAX_TAG_BYTES = 2**20
TOO_INTRICATE = gettext_lazy(
    "The workbook is too large to read. Copy the cells that you need into a new one, or save them as CSV."
)

Attributes = dict[str, str]


@dataclass(frozen=True)
class Link:
    id: str
    kind: str  # such as "worksheet"
    part: str


class Handler:
    """Is told of a part's elements, by their names without a prefix."""

    def start(self, name: str, attributes: Attributes) -> None:
        pass

    def text(self, text: str) -> None:
        pass

    def end(self, name: str) -> None:
        pass


class Package:
    def __init__(self, file: IO[bytes]) -> None:
        self._archive = zips.open_zip(file)
        if sum(entry.file_size for entry in self._archive.infolist()) > MAX_UNPACKED_BYTES:
            problem = gettext("The workbook unpacks to more than %(megabytes)s MB.")
            raise RefusedError(problem % {"megabytes": MAX_UNPACKED_BYTES // 2**20})
        self._unread = {entry.filename.replace("\\", "/"): entry for entry in self._archive.infolist()}
        self._elements = 0

    def feed(self, part: str, handler: Handler, max_elements: int = MAX_ELEMENTS) -> Iterator[None]:
        """Parse a part, pausing after each chunk. No part is read twice, even if many sheets name it."""
        elements_left, depth = min(max_elements, MAX_ELEMENTS - self._elements), 0

        def start(name: str, attributes: Attributes) -> None:
            nonlocal elements_left, depth
            elements_left -= 1
            depth += 1
            if elements_left < 0 or depth > MAX_DEPTH:
                raise RefusedError(TOO_INTRICATE)
            self._elements += 1
            handler.start(name.rpartition(":")[2], attributes)

        def end(name: str) -> None:
            nonlocal depth
            depth -= 1
            handler.end(name.rpartition(":")[2])

        def refuse_doctype(*_: object) -> None:
            raise ValueError("Entities could multiply the text.")

        names: dict[str, str] = {}
        parser = expat.ParserCreate(intern=names)
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = handler.text, refuse_doctype
        fed = 0
        for chunk in zips.chunks(self._archive, self._unread.pop(part)):
            parser.Parse(chunk, False)
            fed += len(chunk)
            if len(names) > MAX_NAMES or fed - parser.CurrentByteIndex > MAX_TAG_BYTES:
                raise RefusedError(TOO_INTRICATE)
            yield
        parser.Parse(b"", True)
        yield

    def read(self, part: str, handler: Handler, max_elements: int = MAX_ELEMENTS) -> None:
        for _ in self.feed(part, handler, max_elements):
            pass

    def index(self, part: str, *names: str) -> dict[str, list[Attributes]]:
        """The attributes of each element that has one of these names."""
        found = _Index(*names)
        self.read(part, found, MAX_INDEX_ELEMENTS)
        return found.elements

    def links(self, part: str) -> list[Link]:
        folder, name = posixpath.split(part)
        found = self.index(posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship")
        return [
            Link(
                id=link["Id"],
                kind=posixpath.basename(link["Type"]),
                part=posixpath.normpath(posixpath.join(folder, link["Target"])).lstrip("/"),
            )
            for link in found["Relationship"]
        ]


class _Index(Handler):
    def __init__(self, *names: str) -> None:
        self.elements: dict[str, list[Attributes]] = {name: [] for name in names}

    def start(self, name: str, attributes: Attributes) -> None:
        if name in self.elements:
            self.elements[name].append(attributes)
