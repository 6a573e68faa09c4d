"""Class lists as they come, through the preview and the command."""

import io
import re
from datetime import date, datetime, time

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from faceweb.accounts.models import AuditEntry, Role, User
from faceweb.backoffice.home.waiting import tasks_for
from faceweb.core.tables import DateCell, read_tables
from faceweb.enrolment.models import Draft, SharingRequest
from faceweb.enrolment.roster_drafts import forget_rows_of
from faceweb.enrolment.roster_file import read_roster
from faceweb.galleries import memberships
from faceweb.galleries.models import Gallery, Group
from faceweb.people.models import Person
from faceweb.recognisers.models import Job
from faceweb.runtime.models import Email
from tests.conftest import account, add_person, signed_in

PHYSICS, CHEMISTRY, SITE = "/galleries/physics/import/", "/galleries/chemistry/import/", "/import/"


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def upload(client, content, address=PHYSICS):
    return client.post(address, {"file": SimpleUploadedFile("list.csv", as_bytes(content))}).url


def imported(client, content, address=PHYSICS):
    return client.post(upload(client, content, address), follow=True).text


def people(gallery):
    return sorted(gallery.roster().values_list("code", "name", "email"))


def names(gallery):
    return sorted(gallery.roster().values_list("name", flat=True))


def groups(gallery):
    by_person = memberships.groups_by_person(gallery)
    return {person.name: [group.name for group in by_person[person.pk]] for person in gallery.roster()}


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


@pytest.fixture
def command(gallery, tmp_path):
    def run(content, *options, into=("--gallery", "Physics")):
        (tmp_path / "list.csv").write_bytes(as_bytes(content))
        said = io.StringIO()
        call_command("import_people", tmp_path / "list.csv", *into, *options, stdout=said, stderr=said)
        return said.getvalue()

    return run


PLATFORMS = {
    "Canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (12)\n,,,,,Manual Posting\n    Points Possible,,,,,10.00\n"
        '"Lovelace, Ada",51,S1,alo,Lab A,9\n"Turing, Alan",52,S2,atu,Lab A and Lab B,\n"Student, Test",59,,3f9a,Lab A,',
        [("Lab A",), ("Lab A", "Lab B")],
    ),
    "Moodle participants": (
        '\ufeff"First name","Last name","ID number","Email address",Groups\n'
        'Ada,Lovelace,S1,ada@example.org,"Lab A"\nAlan,Turing,S2,alan@example.org,"Lab A, Lab B"',
        [("Lab A",), ("Lab A", "Lab B")],
    ),
    "Moodle grades": (
        '"First name",Surname,"ID number",Institution,"Course total (Real)","Last downloaded from this course"\n'
        "Ada,Lovelace,S1,,-,1800000000\nAlan,Turing,S2,,-,1800000000",
        [(), ()],
    ),
    "Blackboard": (
        '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Availability"\n"Lovelace"\t"Ada"\t"alo"\t"S1"\t"Yes"\n'
        '"Turing"\t"Alan"\t"atu"\t"S2"\t"Yes"\n"Lee_PreviewUser"\t"Sam"\t"sle_previewuser"\t""\t"Yes"'.encode("utf-16"),
        [(), ()],
    ),
    "usernames": ("username,Full Name \nS1,Ada Lovelace,\nS2,Alan Turing", [(), ()]),
    "German": ("MATRIKELNUMMER;NAME;VORNAME\nS1;Lovelace;Ada\nS2;Turing;Alan", [(), ()]),
    "a closing total": ("id,name\nS1,Ada Lovelace\nS2,Alan Turing\n,2 students", [(), ()]),
}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_exports_are_read_as_they_are(platform):
    content, in_groups = PLATFORMS[platform]
    rows = [row for row in read_roster(io.BytesIO(as_bytes(content))) if not row.left_out]
    assert [(row.code, row.name, row.problem) for row in rows] == [
        ("S1", "Ada Lovelace", ""),
        ("S2", "Alan Turing", ""),
    ]
    assert [row.groups for row in rows] == in_groups


@pytest.mark.parametrize(
    "name", ["Zoë Müller", "José Muñoz", "Søren Ås", "Hélène Noël", "Pat O\u2019Neil", "João Gonçalves"]
)
def test_an_ordinary_western_list_needs_no_answer(name):
    assert read_roster(io.BytesIO(f"id,name\n1,{name}\n".encode("cp1252")))[0].name == name


ALPHABETS = {
    "cp1251": "Иван Петров",
    "cp1253": "Νίκος Παππάς",
    "cp1250": "Jiří Dvořák",
    "cp1254": "Ayşe Doğan",
    "mac-roman": "Zoë Müller",
}


def test_the_command_offers_the_readings_and_takes_one(command, gallery):
    for encoding, name in ALPHABETS.items():
        content = f"id;name\r\n{encoding};{name}\r\n".encode(encoding)
        with pytest.raises(CommandError, match=f"--encoding {encoding} .*{name}"):
            command(content)
        command(content, "--encoding", encoding)
    assert names(gallery) == sorted(ALPHABETS.values())
    for wrong, cause in (("klingon", "no encoding called"), ("utf-8", "cannot be read as")):
        with pytest.raises(CommandError, match=cause):
            command(content, "--encoding", wrong)


def test_the_preview_imports_nothing_until_a_reading_is_chosen_and_seen(owner, gallery):
    preview = upload(owner, "id;name\n1;Иван Петров\n".encode("cp1251"))
    assert "Иван Петров" in owner.post(preview, follow=True).text
    owner.post(preview, {"encoding": "cp1251"})
    assert names(gallery) == []
    owner.post(preview, {"encoding": "cp1251"})
    assert names(gallery) == ["Иван Петров"]


@pytest.mark.parametrize("name", ["ZoÃ« MÃ¼ller", "Ji?í Dvo?ák", "???? ??????", "Zo\ufffd"])
def test_a_name_that_was_garbled_before_is_flagged(name):
    assert "garbled" in read_roster(io.BytesIO(f"id,name\n1,{name}".encode()))[0].problem


def test_dates_errors_and_hidden_digits_are_flagged():
    book = openpyxl.Workbook()
    book.active.append(["id", "name"])
    cases = [
        (date(2027, 3, 1), None),
        ("#N/A", None),
        (12345678, "0.00E+00"),
        (42, '"S"0000'),
        (10**17, "0"),
        (1.5, "0"),
    ]
    for line, (code, number_format) in enumerate([*cases, (42, "0000"), (43, "#,##0"), (44, "@")], 2):
        book.active.append([code, "Ada"])
        if number_format:
            book.active.cell(line, 1).number_format = number_format
    rows = read_roster(io.BytesIO(saved(book)))
    assert [row.code for row in rows if not row.problem] == ["0042", "43", "44"]


def test_a_workbooks_dates_and_times_are_in_iso_form():
    book = openpyxl.Workbook()
    book.active.append([date(2027, 3, 1), time(9, 30), datetime.fromisoformat("2027-03-01 09:30"), "2027-03-01"])
    [[(_, cells)]] = read_tables(saved(book))
    assert cells == ["2027-03-01", "09:30:00", "2027-03-01T09:30:00", "2027-03-01"]
    assert [isinstance(cell, DateCell) for cell in cells] == [True, True, True, False]


def test_the_command_takes_columns_by_title_or_number(command, gallery):
    french = "Liste, 2027\nNuméro;Nom;Prénom\n1;Lovelace;Ada\n"
    for content, options, cause in (
        (french, [], "No header row.*--column"),
        (french, ["--column=name=Nome"], "no column “Nome”"),
        (french, ["--column=age=Nom"], "FIELD is one of"),
        ("name,room\nSam,4", [], "Does “room” hold ids"),
    ):
        with pytest.raises(CommandError, match=cause):
            command(content, *options)
    command(french, "--column=id=Numéro", "--column=last_name=Nom", "--column=first name=prénom")
    command("Alan Turing,2\n", "--column=name=1", "--column=id=2")
    assert people(gallery) == [("1", "Ada Lovelace", ""), ("2", "Alan Turing", "")]
    assert command("name,room\nSam,4", "--column=id=").startswith("1 added")


def test_the_preview_takes_columns_and_leaves_rows_out(owner, gallery):
    preview = upload(owner, "1,Ada\n2,Alan\n3,\n")
    assert "Say below what the columns are" in owner.get(preview).text
    columns = {"header": 0, "id_column": 0, "name_column": 1}
    assert "The name is missing" in owner.post(preview, {**columns, "update": ""}, follow=True).text
    owner.post(preview, {**columns, "line": [1, 2, 3], "leave-out-2": "on", "leave-out-3": "on"})
    assert (people(gallery), Draft.objects.count()) == ([("1", "Ada", "")], 0)


DEPARTMENT = "id,name,course,group\n1,Ada,Physics,Lab A\n1,Ada,physics,Lab B\n1,Ada,Logic,\n2,Alan,Logic,Tuesday\n"


def test_one_list_makes_galleries_and_groups_and_a_second_import_changes_nothing(owner, gallery):
    assert "3 added, 0 updated, 0 unchanged, in 2 galleries" in imported(owner, DEPARTMENT, SITE)
    logic = owner.user.galleries.get(name="Logic")
    assert (groups(gallery), groups(logic)) == ({"Ada": ["Lab A", "Lab B"]}, {"Ada": [], "Alan": ["Tuesday"]})
    assert sorted(Job.objects.values_list("gallery", flat=True)) == [gallery.pk, logic.pk]
    assert "0 added, 0 updated, 3 unchanged" in imported(owner, DEPARTMENT, SITE)
    assert (Person.objects.count(), Group.objects.count()) == (2, 3)


def test_a_list_reaches_no_gallery_that_is_someone_elses_or_archived(owner, outsider, gallery, command):
    assert "someone else&#x27;s gallery" in imported(outsider, DEPARTMENT, SITE)
    assert outsider.post(upload(owner, DEPARTMENT, SITE)).url == "/"
    assert signed_in(account("student", Role.MEMBER)).get(SITE).status_code == 403
    Gallery.objects.filter(pk=gallery.pk).update(archived=gallery.today())
    assert "is archived" in imported(owner, DEPARTMENT, SITE)
    with pytest.raises(CommandError, match="is archived"):
        command("name\nAda")
    assert (Person.objects.count(), Gallery.objects.count()) == (0, 2)


def test_one_gallery_takes_its_own_rows_of_a_departments_list(command, gallery):
    assert "other courses are left out" in command(DEPARTMENT)
    assert "is not used" in command("id,name,course\n3,Grace,BSc\n4,Sam,MSc\n")
    assert names(gallery) == ["Ada", "Grace", "Sam"]
    command(DEPARTMENT, into=())
    assert names(Gallery.objects.get(name="Logic")) == ["Ada", "Alan"]


def test_a_replacing_import_removes_only_whom_the_preview_showed(owner, gallery):
    imported(owner, "id,name,group\n1,Ada,A\n2,Alan,A\n3,Grace,B\n")
    preview, replacing = upload(owner, "id,name,group\n1,Ada,B\n2,Alan,A\n"), {"line": 2, "replaces": "on"}

    def confirm(page):
        return owner.post(preview, {**replacing, "leaving": re.search(r'"leaving" value="(\w*)', page)[1]}, follow=True)

    shown = confirm(owner.get(preview).text).text
    assert "1 will leave Physics" in shown
    add_person(gallery, "Latecomer")
    shown = confirm(shown).text
    assert len(names(gallery)) == 4
    assert "2 removed" in confirm(shown).text
    assert (groups(gallery), Person.objects.count()) == ({"Ada": ["B"], "Alan": ["A"]}, 4)


def test_the_command_replaces_and_says_who_leaves(command, gallery):
    command("id,name\n1,Ada\n2,Alan\n")
    assert "Alan (2) leaves Physics" in command("id,name\n1,Ada\n", "--replace", "--dry-run")
    assert names(gallery) == ["Ada", "Alan"]
    command("id,name\n1,Ada\n", "--replace")
    assert names(gallery) == ["Ada"]


def test_someone_added_by_hand_gets_the_lists_id(owner, gallery):
    add_person(gallery, "Ada Lovelace")
    add_person(gallery, "Grace Murray", email="grace@example.org")
    add_person(gallery, "Alan Turing")
    imported(owner, 'id,name,email\n1,ada lovelace,\n2,Grace Hopper,grace@example.org\n3,"Turing, Alan",\n')
    assert people(gallery) == [
        ("1", "ada lovelace", ""),
        ("2", "Grace Hopper", "grace@example.org"),
        ("3", "Alan Turing", ""),
    ]


def test_an_export_imports_again_unchanged(command, gallery):
    command('id,name,email\n,"Lee, Sam",\n007,=Ada,home@example.org\n,Ben,home@example.org\n')
    export = io.StringIO()
    call_command("export_people", "--gallery=Physics", stdout=export)
    assert command(export.getvalue()).startswith("0 added, 0 updated, 3 unchanged.")


def test_the_preview_asks_when_unsure_and_the_command_names_the_cause(owner, gallery, command):
    first, second = add_person(gallery, "Sam Lee"), add_person(gallery, "Sam Lee")
    sister = add_person(gallery, "Ann Roy", email="roy@example.org")
    content = "id,name,email\n1,Sam Lee,\n2,Sam Lee,\n3,Ben Roy,roy@example.org\n"
    with pytest.raises(CommandError, match=r"(?s)has this name.*Ann Roy .* has the same email"):
        command(content)
    preview = upload(owner, content)
    answers = {"line": [2, 3, 4], "person-2": second.pk, "person-3": second.pk, "person-4": 0}
    assert "Line 2 is that person already" in owner.post(preview, answers, follow=True).text
    owner.post(preview, {**answers, "person-3": first.pk})
    assert [Person.objects.get(pk=each.pk).code for each in (second, first, sister)] == ["1", "2", sister.code]
    assert names(gallery) == ["Ann Roy", "Ben Roy", "Sam Lee", "Sam Lee"]


@pytest.fixture
def chemistry(gallery, outsider):
    """Its lecturer lists people of Physics."""
    add_person(gallery, "Ada Lovelace", code="1815", email="ada@example.org")
    add_person(gallery, "Alan Turing", code="1912")
    return Gallery.objects.get(name="Chemistry")


SHARED = "id,name,email,group\n1815,Ada Lovelace,mine@example.org,Lab\n7,Grace,,Lab\n"


def sharing_requests(client):
    return sum(task.count for task in tasks_for(client.user) if task.page == "sharing")


def test_shared_students_become_one_request(chemistry, outsider, administrator, settings):
    settings.SENDS_EMAIL = True
    for _ in range(2):
        assert "1 for an administrator to approve" in imported(outsider, SHARED, CHEMISTRY)
    assert (names(chemistry), sharing_requests(administrator)) == (["Grace"], 1)
    assert "Ada Lovelace" in administrator.get("/sharing/").text
    decision = {"asker": outsider.user.pk, "last_seen": SharingRequest.objects.get().pk, "approve": ""}
    assert outsider.post("/sharing/", decision).status_code == 403
    imported(outsider, "id,name\n1912,Alan Turing\n", CHEMISTRY)  # after the administrator opened the page
    administrator.post("/sharing/", decision)
    assert groups(chemistry) == {"Ada Lovelace": ["Lab"], "Grace": ["Lab"]}
    assert "decided already" in administrator.post("/sharing/", decision, follow=True).text
    administrator.post("/sharing/", {"asker": outsider.user.pk, "last_seen": 10**6, "decline": "", "trust": "on"})
    assert (len(names(chemistry)), sharing_requests(administrator)) == (2, 0)
    assert not User.objects.filter(draws_on_site=True).exists()
    assert [email.subject.split()[-1] for email in Email.objects.order_by("pk")] == ["approved", "declined"]


def test_trusted_staff_join_them_at_once_but_change_nothing_of_them(chemistry, outsider, administrator):
    imported(outsider, "id,name\n1912,Alan Turing\n", CHEMISTRY)
    administrator.post("/sharing/", {"asker": outsider.user.pk, "last_seen": 10**6, "approve": "", "trust": "on"})
    for _ in range(2):
        imported(outsider, SHARED, CHEMISTRY)
    imported(outsider, "id,name\n1815,Mine\n", CHEMISTRY)
    assert people(chemistry)[0] == ("1815", "Ada Lovelace", "ada@example.org")
    assert AuditEntry.objects.filter(action="sharing", by=outsider.user).count() == 1
    administrator.post("/sharing/", {"asker": outsider.user.pk, "distrust": ""})
    assert not User.objects.filter(draws_on_site=True).exists()
    assert AuditEntry.objects.filter(action="sharing", detail__contains="without asking").count() == 2


@pytest.mark.parametrize("trusted", [False, True])
def test_an_id_or_an_email_alone_reveals_and_joins_nobody(chemistry, outsider, trusted):
    User.objects.filter(pk=outsider.user.pk).update(draws_on_site=trusted)
    for row in ("1815,Guess,", ",Guess,ada@example.org"):
        preview = upload(outsider, f"id,name,email\n{row}\n", CHEMISTRY)
        assert "Lovelace" not in outsider.get(preview).text
        answer = {"line": 2, "person-2": Person.objects.get(code="1815").pk}
        assert "Lovelace" not in outsider.post(preview, answer, follow=True).text
    assert (names(chemistry), SharingRequest.objects.count()) == (["Guess"], 0)


def test_a_draft_forgets_an_erased_person_but_not_a_namesake(owner, gallery):
    erased = add_person(gallery, "Иван Петров", code="1")
    add_person(gallery, "Иван Петров", code="2")
    upload(owner, "id,name,group\n1,И. Петров,A\n2,Иван Петров,1\n")
    upload(owner, "Петров;Иван\nLee;Sam\n".encode("cp1251"), SITE)
    forget_rows_of(erased)
    assert [[row[0] for row in draft.rows] for draft in Draft.objects.order_by("pk")] == [[1, 3], [2]]
