"""Staff name an unknown face: what that marks, what it teaches, and how it is taken back."""

import io
import json
import re
import zipfile
from dataclasses import replace
from datetime import timedelta
from functools import cache

import pytest
from django.core.management import call_command
from django.utils import timezone

from faceweb.attendance import decisions
from faceweb.attendance.likely_members import vector_of
from faceweb.attendance.models import CheckIn, Source, Tap
from faceweb.attendance.unknown_faces import LIFETIME, UnknownFace
from faceweb.backoffice.merging import merge
from faceweb.history import recording
from faceweb.history.models import Camera, Sighting, Snapshot
from faceweb.people.models import MAX_LEARNT_PHOTOS, Consent, ConsentState, Person, Photo
from faceweb.privacy.erasure import erase
from faceweb.recognisers.models import model_in_use
from faceweb.recognisers.recogniser import recogniser_for
from faceweb.schedule.models import Meeting
from recognition import methods
from recognition.picture import Picture
from recognition.portraits import Portrait
from tests import faces
from tests.conftest import add_person, trained
from tests.site.records import check_in, register
from tests.site.test_cameras import meeting_in
from tests.site.test_invitations import AGREE, NEW_ACCOUNT, invite
from tests.site.test_privacy import middle, stored_bytes

ADA, ALAN, STRANGER = 1, 2, 14


@cache
def in_view(person, shot, wall=0):
    frame = Picture.of(faces.scene(faces.head(person, shot), wall=(70, 60, 50 + 10 * wall)))
    return frame, methods.best_finder().find(frame)[0]


def sighting_at(meeting, person, view):
    seen = recording.Seen(meeting.gallery_id, person and person.pk, timezone.now(), meeting=meeting.pk)
    return recording.record(Camera.Kind.WATCHED, "Desk", seen.with_pictures(*view, meeting.gallery))


def unknown(meeting, *people, shot=8):
    """One crop of each of these faces, as a camera sends them."""
    crops = [Portrait.of(*in_view(person, shot, wall)) for wall, person in enumerate(people)]
    sighting = sighting_at(meeting, None, in_view(people[0], shot))
    return UnknownFace(meeting.pk, sighting.at, Source.CAMERA, crops, sighting.pk)


def tap(client, face, person):
    return client.post(f"/meetings/{face.meeting}/taps/", {"face": face.signed(), "person": person.pk})


def undo(client, meeting):
    return client.post(f"/meetings/{meeting.pk}/taps/{Tap.objects.last().pk}/undo/", headers={"HX-Request": "true"})


def allow(*people):
    for person in people:
        person.record_learning(True, "Agreed.", None, Consent.How.STAFF)


def photos_in_model(gallery):
    return model_in_use(gallery).photo_count


@pytest.fixture
def ada(gallery):
    return add_person(gallery, "Ada Lovelace", ADA, [1, 3])


@pytest.fixture
def meeting(gallery, ada):
    add_person(gallery, "Alan Turing", ALAN, [1])
    return meeting_in(trained(gallery), -5)


def test_a_tap_marks_and_teaches_once_and_its_undo_leaves_nothing(gallery, meeting, ada, owner):
    allow(ada)
    face, originals = unknown(meeting, ADA, ADA, ADA), list(Photo.objects.all())
    assert "3 photos learnt" in tap(owner, face, ada).text
    assert "Ada Lovelace is present" in tap(owner, face, Person.objects.get(name="Alan Turing")).text
    assert (register(meeting), ada.sightings.count(), photos_in_model(trained(gallery))) == ({"Ada": "present"}, 1, 6)
    assert "Learnt photo 3" in owner.get(ada.get_absolute_url()).text
    assert "Undo the tap" in owner.get(f"/meetings/{meeting.pk}/marks/{ada.pk}/").text
    assert "Undo the tap" in owner.post(f"/sightings/{face.sighting}/", {"person": ""}).text
    traces = [middle(crop.jpeg) for crop in face.crops]
    assert any(trace in stored_bytes() for trace in traces)

    assert "Ada Lovelace is not marked" in undo(owner, meeting).text
    assert "undone already" in undo(owner, meeting).text
    assert (register(meeting), list(Photo.objects.all()), photos_in_model(gallery)) == ({}, originals, 3)
    assert list(Sighting.objects.values_list("person", "corrected")) == [(None, False)]
    assert not any(trace in stored_bytes() for trace in traces)
    assert "3 photos learnt" in tap(owner, face, ada).text


def test_an_undo_takes_the_name_from_later_sightings_of_that_face_only(meeting, ada, owner):
    allow(ada)
    tap(owner, unknown(meeting, ADA), ada)
    tapped_face, enrolled_face = (sighting_at(meeting, ada, in_view(ADA, shot)) for shot in (8, 1))
    for sighting in (tapped_face, enrolled_face):
        check_in(meeting, ada.pk, sighting.at, sighting)
    assert "1 later entry" in undo(owner, meeting).text
    assert (ada.sightings.get(), ada.marks.get().sighting) == (enrolled_face, enrolled_face)


def test_a_doubtful_face_or_one_without_consent_is_marked_but_not_learnt(meeting, ada, owner):
    def why_not(*people):
        page = tap(owner, unknown(meeting, *people), ada).text
        assert (register(meeting), Photo.objects.count(), Snapshot.objects.count()) == ({"Ada": "present"}, 3, 0)
        undo(owner, meeting)
        return page

    assert "have not allowed learning" in why_not(ADA)
    allow(ada)
    assert "more like another member" in why_not(ALAN)
    assert "Nothing was learnt. The face is" in why_not(STRANGER)
    assert "Nothing was learnt. The face is" in why_not(ADA, ADA, STRANGER)


def test_learnt_photos_are_capped_also_by_a_merge_and_push_none_out(gallery, meeting, ada, owner, administrator):
    double = add_person(gallery, "A. Lovelace")
    double.record_consent(ConsentState.GIVEN, "Agreed.", None, Consent.How.STAFF)
    allow(ada)
    for person, count in ((ada, MAX_LEARNT_PHOTOS - 1), (double, 2)):
        for number in range(count):
            person.photos.create(source=f"{person} {number}", box=[], jpeg=b"", learnt=True)
    before = set(Photo.objects.all())
    assert "1 photo learnt" in tap(owner, unknown(meeting, ADA, ADA), ada).text
    assert "to make room" in tap(owner, unknown(meeting, ADA, shot=9), ada).text
    assert before < set(Photo.objects.all())
    merge(ada, double, administrator.user)
    assert (ada.photos.only_learnt().count(), ada.photos.originals().count()) == (MAX_LEARNT_PHOTOS, 2)
    refusing = add_person(gallery, "A. King", ADA, [])
    allow(refusing)
    refusing.record_learning(False, "No.", None, Consent.How.SELF)
    merge(refusing, ada, administrator.user)
    assert (refusing.allows_learning, refusing.photos.count()) == (False, 2)


def test_a_member_allows_sees_downloads_and_stops_learning_for_good(gallery, meeting, ada, member, owner, tmp_path):
    address = f"/people/{ada.pk}/learning/"
    assert "only they can allow it" in owner.post(address, {"allow": ""}, follow=True).text
    member.post(address, {"allow": ""})
    tap(owner, unknown(meeting, ADA, ADA, ADA), ada)
    member.post(address, {"photo": [ada.photos.first().pk, ada.photos.last().pk]})
    assert re.findall(r'alt="((?:Learnt p|P)hoto \d)', member.get("/me/").text) == [
        *("Photo 1", "Photo 2", "Learnt photo 1", "Learnt photo 2")
    ]
    archive = zipfile.ZipFile(io.BytesIO(member.get(f"/people/{ada.pk}/record.zip").content))
    record = json.loads(archive.read("record.json"))
    assert [each["learnt"] for each in record["photos"] if archive.read(f"photos/{each['id']}.jpg")].count(True) == 2
    assert "staff pick your name" in record["consent to learning"][0]["wording"]

    assert photos_in_model(trained(gallery)) == 5
    call_command("backup", tmp_path / "site.backup")
    call_command("restore", tmp_path / "site.backup", "--overwrite")
    assert (ada.allows_learning, Tap.objects.get().photos.count()) == (True, 2)
    member.force_login(member.user, "django.contrib.auth.backends.ModelBackend")
    member.post(address, {"stop": ""})
    assert (ada.photos.count(), photos_in_model(gallery), register(meeting)) == (2, 3, {"Ada": "present"})
    call_command("restore", tmp_path / "site.backup", "--overwrite")
    assert (ada.allows_learning, ada.photos.count(), photos_in_model(gallery)) == (False, 2, 3)


def test_learning_is_asked_with_consent_and_ends_with_it(gallery, ada, member, owner):
    for name, ticks in (("Grace", ["consents", "learning"]), ("Alan", ["consents"]), ("Nobody", ["learning"])):
        owner.post("/galleries/physics/people/new/", {"name": name, "wording": "Yes."} | dict.fromkeys(ticks, "on"))
    allowed = {person.name: person.allows_learning for person in Person.objects.all()}
    assert allowed == {"Ada Lovelace": False, "Alan": False, "Grace": True}
    for ticks in (["consent", "learning"], ["consent"]):
        member.post(f"/people/{ada.pk}/withdraw/")
        assert not ada.allows_learning
        member.post("/me/", dict.fromkeys(ticks, "on"))
        assert ada.allows_learning == ("learning" in ticks)


def test_a_late_tap_counts_from_when_they_were_seen_unless_too_much_has_changed(meeting, ada, owner, time_machine):
    allow(ada)
    face = unknown(meeting, ADA)
    token, address = face.signed(), f"/meetings/{meeting.pk}/taps/"
    time_machine.move_to(timezone.now() + timedelta(hours=2))
    tap(owner, face, ada)
    assert register(meeting) == {"Ada": "present", "Alan": "absent"}
    undo(owner, meeting)
    assert register(meeting) == {}
    decisions.decide(meeting, [ada.pk], "absent", None)
    assert "stays absent" in tap(owner, face, ada).text

    other = replace(face, id="1" * 32, sighting=None)
    Meeting.objects.update(cancelled_by_hand=True)
    assert "is cancelled" in tap(owner, other, ada).text
    Meeting.objects.update(cancelled_by_hand=False)
    time_machine.shift(LIFETIME)
    for stale in (token, other.signed()[1:], replace(other, meeting=0).signed()):
        assert "too long ago" in owner.post(address, {"face": stale, "person": ada.pk}).text
    ada.record_consent(ConsentState.WITHDRAWN, "No.", None, Consent.How.SELF)
    assert "have not consented" in tap(owner, other, ada).text
    erase(ada, None)
    assert "not a member" in tap(owner, other, ada).text
    assert (Tap.objects.count(), CheckIn.objects.count()) == (0, 0)


def test_the_room_offers_only_whom_it_may_name_and_assistants_see_no_portraits(gallery, ada, owner, outsider):
    twin, left = (add_person(gallery, name, ADA, [1, 3]) for name in ("Her twin", "Gone"))
    meeting = meeting_in(trained(gallery), -5)
    allow(ada)

    def search(client):
        return client.post(f"/meetings/{meeting.pk}/room/", {"photos": faces.photo(ADA, 3)})

    left.memberships.update(until=gallery.today() - timedelta(days=1))
    page = search(owner)
    [offer] = page.context["offers"]
    assert ({each.member.pk for each in offer.likely}, page.text.count('src="/photos/')) == ({ada.pk, twin.pk}, 2)
    assert tap(outsider, offer.face, ada).status_code == 404
    gallery.assistants.add(outsider.user)
    assert ("Her twin" in (text := search(outsider).text), 'src="/photos/' in text) == (True, False)
    assert "own staff can add photos" in tap(outsider, offer.face, ada).text
    assert (ada.marks.get().source, ada.photos.count()) == ("photo", 2)


def test_an_invitation_asks_about_learning_too(gallery, owner, client):
    grace = add_person(gallery, "Grace")
    client.post(invite(owner, grace)[0], AGREE | NEW_ACCOUNT | {"learning": "on"})
    assert list(grace.learning_consents.values_list("allowed", "how")) == [(True, "self")]


def test_likely_members_are_scored_as_a_match_is(gallery, ada, alan):
    recogniser = recogniser_for(trained(gallery))
    vector = vector_of([ada.photos.first().portrait], recogniser)
    model, match = recogniser.model, recogniser.model.match(vector)
    assert model.nearest(vector, 1) == {match.nearest: match.score}
    assert match.score < (model.means @ model.projection(vector)).max()
