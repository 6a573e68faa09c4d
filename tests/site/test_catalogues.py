"""The catalogues hold all the marked text, in every language. `python -m tools.catalogues` updates them."""

import ast
import re
from functools import cache

import polib
import pytest
from django.conf import settings

from tools import catalogues

LANGUAGES = [code for code, _ in settings.LANGUAGES if code != settings.LANGUAGE_CODE]
every_catalogue = pytest.mark.parametrize(
    ("language", "domain"), [(language, domain) for language in LANGUAGES for domain in ("django", "djangojs")]
)
extracted = cache(catalogues.extract)


@cache
def catalogue(language, domain):
    return polib.pofile(catalogues.path_of(language, domain))


def placeholders(text):
    return sorted(re.findall(r"%\(\w+\)[sd]|%[%sd]|\{\w*\}", text))


def tags(text):
    return sorted(re.findall(r"<[^<>]*>", text))


def agrees(translation, english):
    """A straight quotation mark would end the attribute that the text stands in, as templates trust translations."""
    same_quotes = translation.count('"') <= english.count('"')
    has_stray_percent = placeholders(english) and "%" in re.sub(r"%\(\w+\)[sd]|%[%sd]", "", translation)
    same_parts = placeholders(translation) == placeholders(english) and tags(translation) == tags(english)
    return same_quotes and same_parts and not has_stray_percent


@every_catalogue
def test_a_catalogue_matches_the_source(language, domain):
    assert set(map(catalogues.key_of, catalogue(language, domain))) == set(map(catalogues.key_of, extracted()[domain]))


@every_catalogue
def test_every_entry_is_translated_and_not_fuzzy(language, domain):
    assert [entry.msgid for entry in catalogue(language, domain) if not entry.translated()] == []


@every_catalogue
def test_placeholders_and_tags_agree(language, domain):
    def is_right(entry):
        if not entry.msgid_plural:
            return agrees(entry.msgstr, entry.msgid)
        one, many = entry.msgstr_plural[0], entry.msgstr_plural[1]
        # French uses its singular for nought too, and so may need the number where English has none.
        return (agrees(one, entry.msgid) or agrees(one, entry.msgid_plural)) and agrees(many, entry.msgid_plural)

    assert [entry.msgid for entry in catalogue(language, domain).translated_entries() if not is_right(entry)] == []


@every_catalogue
def test_the_compiled_file_is_current(language, domain):
    compiled = catalogues.path_of(language, domain).with_suffix(".mo")
    assert compiled.read_bytes() == catalogue(language, domain).to_binary()


def test_extraction_misses_no_marked_text():
    """xgettext does not look inside an f-string, nor inside every template literal."""

    def known(domain):
        return {text for entry in extracted()[domain] for text in catalogues.key_of(entry)}

    in_python = {
        call.args[0].value
        for path in catalogues.python_files()
        for call in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(call, ast.Call) and re.fullmatch(r"_|n?p?gettext\w*", getattr(call.func, "id", ""))
        if isinstance(call.args[0], ast.Constant)
    }
    scripts = "".join(path.read_text("utf-8") for path in catalogues.script_files())
    in_scripts = set(re.findall(r'gettext\(\s*"([^"\\]+)"', scripts))
    assert in_python
    assert in_scripts
    assert (in_python - known("django"), in_scripts - known("djangojs")) == (set(), set())
