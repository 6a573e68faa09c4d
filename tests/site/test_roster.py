import csv
import io
from datetime import date

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faceweb.core import spreadsheets
from faceweb.core.errors import RefusedError
from faceweb.core.tables import MAX_ROWS
from faceweb.enrolment import roster
from faceweb.enrolment.roster_file import read_roster
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from tests import costly_files
from tests.conftest import add_person

CLEAN = "id,name,email\n007,Zoë Müller,zoe@example.org\n8,Søren O'Neil,\n"
PEOPLE = [("007", "Zoë Müller", "zoe@example.org"), ("8", "Søren O'Neil", "")]


def read(content):
    return read_roster(io.BytesIO(content if isinstance(content, bytes) else content.encode()))


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        sheet["A3"].number_format = "000"
    book.save(file)
    return file.getvalue()


SHEET = [["Class list"], ["ID", "Name", "E-mail"], [7, *PEOPLE[0][1:]], [], [8.0, PEOPLE[1][1]]]
FORMS = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";"),
    "other headers": CLEAN.replace("id,name,email", " Student ID , FULL NAME,E-Mail Address"),
    "title and empty rows": "Physics, spring\n\nName\n" + CLEAN.replace("\n", "\n,,\n\n"),
    "split names": "Surname,First name,id,email,room\nMüller,Zoë,007,zoe@example.org,4\nO'Neil , Søren,8,,5",
    "protected zeros": CLEAN.replace("007", '="007"'),
    "XLSX": workbook(SHEET),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_roster_reads_the_same_however_it_was_saved(form):
    assert [(row.code, row.name, row.email) for row in read(FORMS[form])] == PEOPLE


REFUSED = {
    "No header row": "007,Zoë\n",
    "no people": "id,name\n",
    "could both be “Id”": "id,Student ID,name\n1,2,Ada\n",
    "no id column": "Matrikel,name\n1,Ada\n",
    "More than one sheet": workbook(SHEET, SHEET),
    "damaged": workbook(SHEET)[:900],
    "old .xls": b"\xd0\xcf\x11\xe0",
    "more than 20,000 rows": "id,name\n" + "1,Ada\n" * (MAX_ROWS + 100),
    "larger than 10 MB": bytes(11 * 2**20),
    "Line 3: Line 2 has the same id": "id,name\n1,Ada\n1,Alan\n",
    "Line 3: The name is missing": "id,name\n1,Ada\n2,\n",
    "Line 2: It has more cells": "id,name\n1,Lovelace, Ada\n",
    "quotation mark missing": 'id,name\n1,"Ada\n2,Alan\n',
    "which encoding it has": "id,name\n1,Łukasz Żółć\n".encode("cp1250"),
    "shortened the id": "id,name\n1.23457E+11,Ada\n",
    "not an email address": "id,name,email\n1,Ada,ada@\n",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_an_unclear_roster_names_the_cause_and_imports_nothing(gallery, cause):
    with pytest.raises(RefusedError, match=cause):
        roster.import_rows(gallery, read(REFUSED[cause]), None)
    assert not Person.objects.exists()


def test_a_second_import_updates_by_id_and_namesakes_stay_apart(gallery):
    roster.import_rows(gallery, read("id,name,email\n01,Sam,a@example.org\n02,Sam,\n"), None)
    steps = roster.import_rows(gallery, read("id,name\n02,Samuel\n01,Sam\n3,Ada\n"), None)
    assert roster.summary(steps) == "1 added, 1 updated, 1 unchanged."
    assert list(roster.export_rows(gallery, None))[1:] == [
        ("01", "Sam", "a@example.org"),
        ("02", "Samuel", ""),
        ("3", "Ada", ""),
    ]
    with pytest.raises(RefusedError, match="leading zeros"):
        roster.import_rows(gallery, read("id,name\n1,Sam\n"), None)


def test_an_id_that_another_gallery_uses_for_someone_else_renames_nobody(gallery):
    add_person(Gallery.objects.create(name="Chemistry"), "Ada", code="1")
    with pytest.raises(RefusedError, match="Ids are site-wide"):
        roster.import_rows(gallery, read("id,name\n1,Bob\n"), None)
    assert roster.summary(roster.import_rows(gallery, read("id,name\n1,ADA\n"), None)).startswith("1 added")


def test_staff_cannot_adopt_another_gallerys_person(outsider, gallery):
    add_person(gallery, "Ada", code="1815")
    with pytest.raises(RefusedError, match="another gallery") as refusal:
        roster.import_rows(Gallery.objects.get(name="Chemistry"), read("id,name\n1815,Mine\n"), outsider.user)
    assert "Ada" not in str(refusal.value)
    file = io.BytesIO(b"id,name\n1815,Mine\n")
    file.name = "roster.csv"
    assert "Ada" not in outsider.post("/galleries/chemistry/import/", {"file": file}, follow=True).text


words = st.text(st.characters(categories=["L", "N", "P", "S"], max_codepoint=0x2FF), min_size=1, max_size=12)
quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@quick
@given(st.lists(st.tuples(words, words), min_size=1, max_size=5))
def test_whatever_is_exported_reads_back_and_is_no_formula(people):
    text = io.StringIO()
    spreadsheets.write_csv(text, [("id", "name"), *people])
    assert [(row.code, row.name) for row in read(text.getvalue())] == people
    assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(text.getvalue().splitlines()) for cell in row)


@quick
@given(st.sampled_from([b"", b"id,name\n", b"PK\x03\x04", b"\xff\xfe"]), st.binary(max_size=200))
def test_any_bytes_give_rows_or_a_refusal(start, rest):
    try:
        rows = read(start + rest)
    except RefusedError:
        return
    assert rows
    assert not any("\0" in row.name + row.code for row in rows)


@pytest.mark.parametrize("gap", [40_100, 500_000])
def test_no_row_is_lost_after_empty_ones(gap):
    text = "\n" * 50 + "id,name\n1,Ada\n" + "\n, \n" * (gap // 2) + "2,Alan\n"
    cells = {51: ("id", "name"), 52: ("1", "Ada"), gap + 53: ("2", "Alan")}
    sheet = costly_files.workbook("".join(costly_files.row(*row, number=line) for line, row in cells.items()))
    for content in (text, sheet):
        assert [(row.line, row.name) for row in read(content)] == [(52, "Ada"), (gap + 53, "Alan")]


def test_empty_rows_do_not_count_towards_the_limit():
    assert len(read("id,name\n" + "1,Ada\n\n" * MAX_ROWS)) == MAX_ROWS


def test_cells_read_as_excel_shows_them():
    strings = (
        "<si><r><t>Zo</t></r><r><rPr><b/></rPr><t>ë &amp; Co</t></r></si>"
        "<si><t>山田</t><rPh><t>ヤマダ</t></rPh></si>"
        "<si><t>Ada_x000D__x005F_x0041__xD800_</t></si>"
    )
    ids = ['<c t="str"><f>A1&amp;1</f><v>x1</v></c>', "<c><v>12345678901234567</v></c>", "<c><v>1.5E3</v></c>"]
    rows = "".join(f'<row>{cell}<c t="s"><v>{index}</v></c></row>' for index, cell in enumerate(ids))
    people = read(costly_files.workbook(costly_files.row("id", "name") + rows, strings=strings))
    assert [(row.code, row.name) for row in people] == [
        ("x1", "Zoë & Co"),
        ("12345678901234567", "山田"),
        ("1500", "Ada _x0041__xD800_"),
    ]
    assert read(workbook([["id", "name"], [date(2027, 3, 1), "Ada"]]))[0].code == "2027-03-01"


def test_hidden_sheets_and_long_ones_without_a_roster_are_no_obstacle():
    book, file = openpyxl.load_workbook(io.BytesIO(workbook(SHEET, SHEET, [[1]] * (MAX_ROWS + 100)))), io.BytesIO()
    book.worksheets[1].sheet_state = "hidden"
    book.save(file)
    assert [(row.code, row.name, row.email) for row in read(file.getvalue())] == PEOPLE


def test_an_exported_workbook_keeps_text_as_text_on_every_sheet(monkeypatch):
    monkeypatch.setattr(spreadsheets, "MAX_SHEET_ROWS", 3)
    header, rows = ("id", "name"), [("007", "=1+1"), (2, " <r>&</r>"), (None, "<r>a</r>"), (4.5, "Zoë")]
    for count, expected in (
        (0, [[header]]),
        (2, [[header, *rows[:2]]]),
        (4, [[header, *rows[:2]], [header, *rows[2:]]]),
    ):
        content = spreadsheets.download("marks", "xlsx", [header, *rows[:count]]).content
        assert [list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(content))] == expected
