"""No text that a person reads has been left out of translation."""

import ast
import re
from html.parser import HTMLParser
from zoneinfo import available_timezones

import pytest
from django.apps import apps
from django.conf import settings
from django.db.models import CharField, TextField
from django.template.base import Lexer, TokenType
from django.utils import translation
from django.utils.safestring import SafeData, mark_safe
from django.utils.translation import trans_real

from recognition.methods import METHODS
from tests.site.test_access import addresses  # noqa: F401
from tools import catalogues

WORD = re.compile(r"[A-Za-z]{2,}")
# The same in every language. A line with an example's address shows what to type.
NAMES = re.compile(r"FaceWeb|CSV|XLSX|ZIP|JSON|PIN|API|HTTP|SQLite|PostgreSQL|\bms\b|\bMB\b|.*@example\.org.*")
READ_ATTRIBUTES = {"alt", "title", "placeholder", "aria-label", "data-confirm", "hx-confirm"}
VERBATIM_ELEMENTS = {"code", "pre", "script", "style"}

SHOWN_BY = re.compile(r"(\w+\.)*(\w*(Refused|Validation)Error|PermissionDenied|add_error|message_user)|messages\.\w+")
SHOWN_ARGUMENTS = {"label", "help_text", "verbose_name", "empty_label", "description"}
ENGLISH_FOLDERS = {"api", "management", "relay"}
# Only commands, and the API's reference, use these.
ENGLISH_FILES = {
    *("backups.py", "salvage.py", "damage.py", "scratch.py", "authority.py"),
    *("evaluation_report.py", "evaluation.html", "evaluation_chart.svg", "reference.html", "reference.js"),
}

# The API's reference is English, and Django's admin leaves a little of its own text unmarked.
NOT_OURS = re.compile(r"/api/|/admin/accounts/user/\d+/")
DJANGOS_OWN = {"Search", "True", "False", "None"}


class BareWords(HTMLParser):
    def __init__(self):
        super().__init__()
        self.found, self._verbatim = [], 0

    def handle_starttag(self, tag, attributes):
        self._verbatim += tag in VERBATIM_ELEMENTS
        self.found += [value for name, value in attributes if name in READ_ATTRIBUTES and has_words(value or "")]

    def handle_endtag(self, tag):
        self._verbatim -= tag in VERBATIM_ELEMENTS

    def handle_data(self, text):
        if not self._verbatim and has_words(text):
            self.found.append(" ".join(text.split()))


def has_words(text):
    return bool(WORD.search(NAMES.sub("", text)))


def bare_words_in_template(source):
    """The text that is outside every tag, variable and `blocktranslate`."""
    source = re.sub(r"\{% (blocktranslate|comment)\b.*?\{% end\1 %\}", " ", source, flags=re.DOTALL)
    source = re.sub(r"\{% block \w*(class|on_)\w* %\}.*?\{% endblock %\}", " ", source)  # These fill in attributes.
    tokens = Lexer(source).tokenize()
    parser = BareWords()
    parser.feed(" ".join(token.contents for token in tokens if token.token_type == TokenType.TEXT))
    parser.close()
    code = [token.contents for token in tokens if token.token_type in (TokenType.VAR, TokenType.BLOCK)]
    in_filters = re.compile(r"""\|pluralize|\|(default|yesno):["'][^"']*[A-Z][a-z]|\|date:["'][^"']*\b[jd] [FMN]\b""")
    return parser.found + [each for each in code if in_filters.search(each)]


def literals_of(node):
    """The strings that an expression may give as they stand."""
    match node:
        case ast.Constant(value=str(text)):
            return [text]
        case ast.JoinedStr(values=parts) | ast.BoolOp(values=parts):
            return [text for part in parts for text in literals_of(part)]
        case ast.IfExp(body=first, orelse=second) | ast.BinOp(left=first, right=second):
            return literals_of(first) + literals_of(second)
    return []


def bare_words_in_python(source):
    """In messages, refusals and labels, and whatever is put into a sentence before it is translated."""
    found = []
    for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
        name = ast.unparse(call.func)
        shown = [each.value for each in call.keywords if each.arg in SHOWN_ARGUMENTS]
        if SHOWN_BY.fullmatch(name):
            shown += call.args[-1:]
        if re.fullmatch(r"_|n?p?gettext\w*", name):
            shown += [each for each in call.args if isinstance(each, ast.JoinedStr)]
        found += [text for node in shown for text in literals_of(node) if has_words(text)]
    return found


def bare_words_in_script(source):
    """Strings that begin like a sentence. Headers, events and the like have no space."""
    string = r'"(?:[^"\\\n]|\\.)*"'
    source = re.sub(rf"gettext\(\s*{string}(,\s*{string})*|/\*.*?\*/|(?<!\S)//[^\n]*", "", source, flags=re.DOTALL)
    return [text for text in re.findall(rf"{string}|`[^`]*`", source) if re.match(r".[A-Z][a-z]+[ ,.…]", text)]


def unmarked(paths, find):
    found = {path.relative_to(catalogues.ROOT).as_posix(): find(path.read_text("utf-8")) for path in paths}
    return [f"{name}: {text}" for name, texts in found.items() for text in texts]


def test_templates():
    assert bare_words_in_template('<p title="Hint">{% translate "Yes" %} or {{ no }}</p>') == ["Hint", "or"]
    paths = [path for path in catalogues.template_files() if path.name not in ENGLISH_FILES]
    assert unmarked(paths, bare_words_in_template) == []


def test_python():
    assert bare_words_in_python('messages.info(request, f"Hello {name}"); RefusedError(_("No."))') == ["Hello "]
    of_site = (path for path in catalogues.python_files() if path.is_relative_to(catalogues.ROOT / "faceweb"))
    paths = [path for path in of_site if not is_english(path.relative_to(catalogues.ROOT))]
    assert unmarked(paths, bare_words_in_python) == []


def is_english(path):
    return bool(ENGLISH_FOLDERS & set(path.parts)) or path.name in ENGLISH_FILES


def test_scripts():
    assert bare_words_in_script('show("Try again", gettext("Come closer")); // "A comment"') == ['"Try again"']
    paths = [path for path in catalogues.script_files() if path.name not in ENGLISH_FILES]
    assert unmarked(paths, bare_words_in_script) == []


def bracketed(translate):
    def pseudo_translate(*arguments):
        text = translate(*arguments)
        wrapped = f"⟦{text}⟧" if text else text
        return mark_safe(wrapped) if isinstance(text, SafeData) else wrapped

    return pseudo_translate


@pytest.fixture
def pseudo_language(monkeypatch):
    """Whatever is translated comes out in brackets."""
    for name in ("gettext", "ngettext", "pgettext", "npgettext"):
        monkeypatch.setattr(translation._trans, name, bracketed(getattr(trans_real, name)))


def stored_texts():
    """What the database holds as free text: names, titles, logs. A field with choices holds a code, not words."""
    zones = {spelling for zone in available_timezones() for spelling in (zone, zone.replace("_", " "))}
    found = {*METHODS, *zones, *dict(settings.LANGUAGES).values(), "testserver", *DJANGOS_OWN}
    for model in apps.get_models():
        fields = [each for each in model._meta.fields if isinstance(each, CharField | TextField) and not each.choices]
        if fields and model._meta.app_label not in ("auth", "contenttypes"):
            found.update(*model._base_manager.values_list(*(each.name for each in fields)))
    return sorted(filter(None, found), key=len, reverse=True)


def bare_words_in_page(page, stored):
    translated = re.compile(r"⟦[^⟦⟧]*⟧")
    while translated.search(page):
        page = translated.sub(" ", page)
    parser = BareWords()
    parser.feed(page)
    return [text for text in parser.found if has_words(stored.sub("", text))]


def test_pages(addresses, administrator, member, pseudo_language):  # noqa: F811
    """This also finds labels that Django makes from a field's name, and codes that are shown as they are."""
    stored = re.compile("|".join([r"https?://\S+", *map(re.escape, stored_texts())]))
    visits = [(administrator, each) for each in addresses if not NOT_OURS.match(each)]
    visits += [(member, each) for each in addresses if each.startswith("/me/")]
    found = {}
    for client, address in visits:
        response = client.get(address)
        if response.get("Content-Type", "").startswith("text/html"):
            found |= {text: address for text in bare_words_in_page(response.text, stored) if text not in found}
    assert not found, "\n".join(f"{address}: {text}" for text, address in found.items())
