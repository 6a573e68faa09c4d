"""Finding a class list's header, and what each of its columns is."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.core.errors import RefusedError
from faceweb.core.tables import HEADER_WITHIN, Table

FIELD_LABELS = {
    "id": gettext_lazy("Id"),
    "name": gettext_lazy("Name"),
    "first name": gettext_lazy("First name"),
    "last name": gettext_lazy("Last name"),
    "email": gettext_lazy("Email"),
    "course": gettext_lazy("Course"),
    "group": gettext_lazy("Group"),
}
FIELDS = tuple(FIELD_LABELS)
TITLES = {
    "id": "id idnumber studentid studentnumber studentno employeeid employeenumber staffid staffnumber personid",
    "name": "name fullname studentname employeename displayname",
    "first name": "firstname givenname forename first",
    "last name": "lastname surname familyname last",
    "email": "email emailaddress mail",
}
# Of these, the first that a list has is taken, and only if it has none of the above.
OTHER_TITLES = {
    "id": "sisuserid matrikelnummer matrikelnr username",
    "name": "student",
    "first name": "vorname",
    "last name": "nachname",
    "email": "emailadresse",
    "course": "gallery course coursename coursecode course1 kurs",
    "group": "group groups groupname group1 gruppe",
}
_FIELD_OF = {
    title: name
    for titles in (TITLES, OTHER_TITLES)
    for name, spellings in titles.items()
    for title in spellings.split()
}
CANVAS_TITLES = {"student", "id", "section"}
MOODLE_TITLE = "lastdownloadedfromthiscourse"


class UnclearColumnsError(RefusedError):
    """The user must say what the columns are."""


@dataclass(frozen=True)
class Layout:
    header: int = 0  # its line, or 0 if there is none
    columns: dict[str, int] = field(default_factory=dict)  # each field's place, from 0
    doubt: str = ""  # why the user must say what the columns are


def plain(title: str) -> str:
    return "".join(filter(str.isalnum, title.lower()))


def has_names(fields: Collection[str]) -> bool:
    return "name" in fields or ("first name" in fields and "last name" in fields)


def is_canvas(titles: list[str]) -> bool:
    found = set(map(plain, titles))
    return found >= CANVAS_TITLES and "name" not in found


def titles_in(table: Table, header: int) -> list[str]:
    return next((cells for line, cells in table[:HEADER_WITHIN] if line == header), [])


def known_titles(top: Table, given: Collection[str] = ()) -> int:
    """How many columns the best header among these rows names."""
    return max((_rating(cells, given) for _, cells in top), default=0)


def _rating(cells: list[str], given: Collection[str]) -> int:
    titles = set(map(plain, cells)) - {""}
    fields = {_FIELD_OF[title] for title in titles if title in _FIELD_OF}
    named = {title for title in titles & set(map(plain, given)) if not title.isdecimal()}
    return len(fields) + len(named) if named or has_names(fields) else 0


def find_layout(table: Table, chosen: Mapping[str, str] | None = None) -> Layout:
    """`chosen` gives fields a column's title, its number from 1, or nothing. The other fields go by usual titles."""
    chosen = chosen or {}
    # A title above the header may name a column too, so take the row that names most.
    header, titles = max(table[:HEADER_WITHIN], key=lambda row: _rating(row[1], chosen.values()))
    if not _rating(titles, chosen.values()):
        header, titles = 0, []
    body = [cells for line, cells in table if line > header]
    width = max(map(len, [titles, *body]))
    picked = {name: _place(title, titles, width) for name, title in chosen.items() if title}
    keys = ["" if place in picked.values() else plain(title) for place, title in enumerate(titles)]
    usual = _canvas_columns(keys, body) if is_canvas(titles) else _usual_columns(keys, body)
    columns = {name: place for name, place in usual.items() if name not in chosen} | picked
    if "name" in picked:
        columns = {name: place for name, place in columns.items() if name in picked or not name.endswith(" name")}
    return Layout(header, columns, _doubt(titles, columns, chosen))


def _place(title: str, titles: list[str], width: int) -> int:
    keys = list(map(plain, titles))
    if plain(title) in keys:
        return keys.index(plain(title))
    if title in map(str, range(1, width + 1)):
        return int(title) - 1
    raise UnclearColumnsError(_("There is no column “%(title)s”.") % {"title": title})


def _usual_columns(keys: list[str], body: list[list[str]]) -> dict[str, int]:
    columns = {}
    for name in FIELDS:
        spellings = f"{TITLES.get(name, '')} {OTHER_TITLES[name]}".split()
        if places := [keys.index(title) for title in spellings if title in keys]:
            # Blackboard has a Student ID column also where nobody has one.
            columns[name] = next((place for place in places if _filled(body, place)), places[0])
    if "vorname" in keys and "name" in keys and "last name" not in columns:
        columns["last name"] = columns.pop("name")  # Beside Vorname, Name is the surname.
    return columns


def _canvas_columns(keys: list[str], body: list[list[str]]) -> dict[str, int]:
    """Canvas's ID is its own row number, which no other system knows."""
    columns = _usual_columns(keys, body)
    if "sisuserid" in keys and _filled(body, keys.index("sisuserid")):
        columns["id"] = keys.index("sisuserid")
    if "section" in keys:
        columns.setdefault("group", keys.index("section"))
    if "sisloginid" in keys:
        logins = _filled(body, keys.index("sisloginid"))
        # The test student's login is never an address.
        if sum("@" in login for login in logins) >= max(len(logins) - 1, 1):
            columns.setdefault("email", keys.index("sisloginid"))
    return columns


def _filled(body: list[list[str]], place: int) -> list[str]:
    return [cells[place] for cells in body if place < len(cells) and cells[place].strip()]


def _doubt(titles: list[str], columns: dict[str, int], chosen: Collection[str]) -> str:
    if not has_names(columns):
        return _("No header row was found that says which column has the names.")
    for name, spellings in TITLES.items():
        same = [title for title in titles if plain(title) in spellings.split()]
        if len(same) > 1 and name not in chosen:
            first, second, label = same[0], same[1], FIELD_LABELS[name]
            return _("The columns “%(first)s” and “%(second)s” could both be “%(label)s”.") % {
                "first": first,
                "second": second,
                "label": label,
            }
    unknown = [
        title
        for place, title in enumerate(titles)
        if title.strip() and place not in columns.values() and plain(title) not in _FIELD_OF
    ]
    if unknown and "id" not in columns and "id" not in chosen and MOODLE_TITLE not in map(plain, titles):
        return _("There is no id column. Does “%(title)s” hold ids?") % {"title": unknown[0]}
    return ""
