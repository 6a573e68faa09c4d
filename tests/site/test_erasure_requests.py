from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import call_command
from django.db import connection

from faceweb.accounts.models import AuditEntry, User
from faceweb.backoffice.merging import merge
from faceweb.core.errors import RefusedError
from faceweb.people.models import Consent, ConsentState, Person
from faceweb.privacy import erasure_requests
from faceweb.privacy.models import ErasureRequest
from tests.conftest import add_person
from tests.site.records import see, slot


def ask(client, person):
    client.post(f"/people/{person.pk}/erase/")
    return f"/erasure-requests/{person.erasure_requests.waiting().get().pk}/"


def audited():
    return list(AuditEntry.objects.filter(action="request").order_by("pk").values_list("detail", flat=True))


def test_erase_me_deletes_face_data_at_once_and_leaves_the_rest_to_an_administrator(
    gallery, ada, member, owner, administrator
):
    see(slot(gallery).meetings.get(), ada, 0)
    assert "Erasure requests" not in administrator.get("/").text
    decision = ask(member, ada)
    assert ask(member, ada) == decision
    assert (ada.photos.count(), ada.marks.count(), Person.objects.get().consent) == (0, 1, "withdrawn")
    assert "An administrator will decide" in member.get("/me/").text
    for other in (member, owner):
        assert "Erasure requests" not in other.get("/", follow=True).text
        assert other.get("/erasure-requests/").status_code == other.post(decision, {"erase": ""}).status_code == 403
    assert 'Erasure requests <span class="badge warning">1<' in administrator.get("/").text
    assert "Ada Lovelace" in administrator.get("/erasure-requests/").text

    assert "The record is erased" in administrator.post(decision, {"erase": ""}, follow=True).text
    assert "no longer waiting" in administrator.post(decision, {"erase": ""}, follow=True).text
    assert "erased already" in administrator.post(f"/people/{ada.pk}/erase/", follow=True).text
    assert (Person.objects.count(), User.objects.filter(username="countess").count()) == (0, 0)
    assert audited() == [f"Person {ada.pk} asked to be erased.", f"The request of person {ada.pk} was granted."]


def test_a_request_is_declined_with_a_reason_or_taken_back_and_then_stays_closed(ada, member, administrator):
    first = ask(member, ada)
    for reason in (" ", "x" * 1001):
        assert "give a reason" in administrator.post(first, {"reason": reason}, follow=True).text
    administrator.post(first, {"reason": "Kept until <June>."})
    administrator.post(first, {"reason": "Twice."})
    assert "no longer waiting" in member.post("/me/take-back/", follow=True).text
    assert "Kept until &lt;June&gt;." in member.get("/me/").text

    second = ask(member, ada)
    assert "Take that request back first" in member.post("/me/", {"consent": ""}, follow=True).text
    member.post("/me/take-back/")
    for decision in (first, second):
        assert "no longer waiting" in administrator.post(decision, {"erase": ""}, follow=True).text
    assert Person.objects.get().consent == "withdrawn"
    assert [detail.split(" was ")[1] for detail in audited()[1::2]] == ["declined.", "taken back."]


def test_an_administrator_who_is_a_member_asks_too_and_keeps_their_account(gallery, administrator):
    grace = add_person(gallery, "Grace", user=administrator.user)
    decision = ask(administrator, grace)
    assert "Your own request" in administrator.get("/erasure-requests/").text
    assert "No request is waiting" in administrator.post(decision, {"erase": ""}, follow=True).text
    assert (Person.objects.count(), AuditEntry.objects.get(action="erasure").by) == (0, administrator.user)


def test_of_decisions_made_at_the_same_moment_one_counts(gallery, administrator):
    grace, by = add_person(gallery, "Grace"), administrator.user

    def succeeds(action, *arguments):
        try:
            action(*arguments, by)
        except RefusedError:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(succeeds, [erasure_requests.ask] * 4, [grace] * 4))
        pk = grace.erasure_requests.get().pk
        attempts = [
            pool.submit(succeeds, erasure_requests.grant, pk),
            pool.submit(succeeds, erasure_requests.grant, pk),
            pool.submit(succeeds, erasure_requests.decline, pk, "No."),
            pool.submit(succeeds, erasure_requests.take_back, grace),
        ]
    assert (sum(attempt.result() for attempt in attempts), len(audited())) == (1, 2)


def test_a_merge_does_not_swallow_a_request(gallery, administrator):
    kept, double = add_person(gallery, "Grace"), add_person(gallery, "G. Hopper")
    erasure_requests.ask(double, administrator.user)
    for person in (kept, double):
        person.record_consent(ConsentState.GIVEN, "Yes.", None, Consent.How.STAFF)
    with pytest.raises(RefusedError, match="Decide that first"):
        merge(kept, double, administrator.user)
    assert ErasureRequest.objects.waiting().get().person == double


def test_a_restore_leaves_each_request_as_it_was_last(gallery, ada, administrator, tmp_path):
    by = administrator.user
    declined, undecided, granted = (add_person(gallery, name) for name in ("Bea", "Cy", "Di"))
    for person in (declined, undecided, granted):
        erasure_requests.ask(person, by)
    call_command("backup", tmp_path / "site.backup")
    erasure_requests.decline(declined.erasure_requests.get().pk, "Not yet.", by)
    erasure_requests.grant(granted.erasure_requests.get().pk, by)
    erasure_requests.ask(ada, by)
    call_command("restore", tmp_path / "site.backup", "--overwrite")
    assert list(ErasureRequest.objects.values_list("person__name", "state", "reason", "closed_by")) == [
        ("Bea", "declined", "Not yet.", by.pk),
        ("Cy", "waiting", "", None),
        ("Ada Lovelace", "waiting", "", None),
    ]
    assert (Person.objects.count(), ada.photos.count()) == (3, 0)
