"""Bring the translation catalogues up to date with the source, and compile them: `python -m tools.catalogues`.

It needs GNU gettext's `xgettext`. The compiled files are committed, so an installed site needs nothing.
"""

import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

import polib
from django.utils.translation.template import templatize

ROOT = Path(__file__).parent.parent
LOCALE = ROOT / "faceweb" / "locale"
PLURAL_FORMS = {
    "es": "nplurals=2; plural=(n != 1);",
    "fr": "nplurals=2; plural=(n > 1);",
    "de": "nplurals=2; plural=(n != 1);",
}
HEADER = "FaceWeb's words. They were translated by a language model, and no native speaker has checked them."
# Besides gettext, ngettext and _, which xgettext knows. The numbers say which arguments are text, and which a context.
KEYWORDS = (
    *("gettext_noop", "gettext_lazy", "ngettext_lazy:1,2"),
    *("pgettext:1c,2", "pgettext_lazy:1c,2", "npgettext:1c,2,3", "npgettext_lazy:1c,2,3"),
)
LINE_WIDTH = 120


def python_files() -> list[Path]:
    found = [*ROOT.glob("faceweb/**/*.py"), *ROOT.glob("recognition/**/*.py")]
    return sorted(path for path in found if "migrations" not in path.parts)


def template_files() -> list[Path]:
    return sorted(path for path in ROOT.glob("templates/**/*") if path.suffix in (".html", ".txt"))


def script_files() -> list[Path]:
    return sorted(ROOT.glob("static/js/**/*.js"))


def extract() -> dict[str, list[polib.POEntry]]:
    """The marked text of the source, by domain."""
    python = {path: path.read_text("utf-8") for path in python_files()}
    templates = {path: templatize(path.read_text("utf-8"), origin=str(path)) for path in template_files()}
    scripts = {path: path.read_text("utf-8") for path in script_files()}
    return {"django": _xgettext("Python", python | templates), "djangojs": _xgettext("JavaScript", scripts)}


def _xgettext(syntax: str, sources: dict[Path, str]) -> list[polib.POEntry]:
    """On copies, since Django's `makemessages` would leave its converted templates beside the real ones meanwhile."""
    names = [path.relative_to(ROOT).as_posix() for path in sources]
    options = ["--from-code=UTF-8", "--add-comments=Translators", "--add-location=file", "--force-po", "--output=-"]
    command = ["xgettext", f"--language={syntax}", *options, *(f"--keyword={each}" for each in KEYWORDS), *names]
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in zip(names, sources.values(), strict=True):
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_text(text, "utf-8")
        output = subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    return sorted(polib.pofile(output, encoding="utf-8"), key=lambda entry: (entry.occurrences[0][0], key_of(entry)))


def key_of(entry: polib.POEntry) -> tuple[str, str, str]:
    return entry.msgid, entry.msgid_plural, entry.msgctxt or ""


def path_of(language: str, domain: str) -> Path:
    return LOCALE / language / "LC_MESSAGES" / f"{domain}.po"


def update(language: str, domain: str, wanted: Iterable[polib.POEntry]) -> polib.POFile:
    """A translation stays while its English is the same. None is guessed from a similar sentence."""
    path = path_of(language, domain)
    known = {key_of(entry): entry for entry in polib.pofile(path)} if path.exists() else {}
    catalogue = polib.POFile(wrapwidth=LINE_WIDTH)
    catalogue.header = HEADER
    catalogue.metadata = {
        "Project-Id-Version": "FaceWeb",
        "Language": language,
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=UTF-8",
        "Content-Transfer-Encoding": "8bit",
        "Plural-Forms": PLURAL_FORMS[language],
    }
    catalogue.extend(_with_translation(entry, known.get(key_of(entry), entry)) for entry in wanted)
    path.parent.mkdir(parents=True, exist_ok=True)
    catalogue.save(str(path), newline="\n")
    catalogue.save_as_mofile(str(path.with_suffix(".mo")))
    return catalogue


def _with_translation(source: polib.POEntry, translated: polib.POEntry) -> polib.POEntry:
    return polib.POEntry(
        msgid=source.msgid,
        msgid_plural=source.msgid_plural,
        msgctxt=source.msgctxt,
        comment=source.comment,
        occurrences=source.occurrences,
        flags=["fuzzy", *source.flags] if translated.fuzzy else source.flags,
        msgstr=translated.msgstr,
        msgstr_plural=translated.msgstr_plural,
        tcomment=translated.tcomment,
    )


def main() -> None:
    for domain, wanted in extract().items():
        for language in PLURAL_FORMS:
            catalogue = update(language, domain, wanted)
            name = path_of(language, domain).relative_to(ROOT)
            print(f"{name}: {len(catalogue.translated_entries())} of {len(catalogue)} translated")


if __name__ == "__main__":
    main()
