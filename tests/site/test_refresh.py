"""Cameras keep what they have read from one second to the next, and must still notice every change."""

from datetime import timedelta
from functools import partial

import pytest
from django.contrib.sessions.models import Session
from django.db import connection
from django.test.utils import CaptureQueriesContext

from faceweb.accounts.models import Role, User
from faceweb.attendance import codes
from faceweb.devices.models import Key, Room
from faceweb.galleries.models import Gallery
from faceweb.live import hub, lookups, situations, watches
from faceweb.live.attendance_session import AttendanceSession
from faceweb.live.session import SharedQueries
from faceweb.live.visitor import Visitor
from faceweb.people.models import Consent, ConsentState, Person
from faceweb.privacy.erasure import erase
from faceweb.schedule import meetings
from tests.conftest import account, add_person, signed_in, trained
from tests.site.records import MONDAY, Clock, at_kiosk, moment, slot


def with_key(place):
    return Visitor(f"Bearer {Key.issue(place, 'Door', Key.Scope.KIOSK, None)}", "", "", "")


def with_cookie(client):
    return Visitor("", "", client.session.session_key, "")


def seen_by(camera, queries):
    situation = camera(queries=queries)
    return situation and (
        situation.credential,
        situation.place,
        [(each.keep_unknown_faces, r.model.people, r.members) for each, r in situation.recognisers.items()],
        [(each.pk, each.title, each.closing_time, each.gallery.name) for each in situation.meetings],
    )


@pytest.fixture
def clock(time_machine, transactional_db):
    return Clock(time_machine)


def test_each_kind_of_camera_notices_each_change_in_the_next_look(clock, gallery, ada, alan, owner, member):
    this, room = Gallery.objects.filter(pk=gallery.pk), Room.objects.create(name="Hall")
    this.update(remote_check_in=True, check_out=True, time_zone="Europe/London")
    gallery, staff, assistant = trained(this.get()), owner.user, signed_in(account("assistant", Role.MEMBER))
    gallery.assistants.add(assistant.user)
    meeting = slot(gallery, room=room).meetings.get()
    alan.memberships.update(until=MONDAY)
    cameras = [
        partial(situations.at_kiosk, with_key(gallery)),
        partial(situations.at_kiosk, with_key(room)),
        partial(situations.in_gallery, with_cookie(owner), slug=gallery.slug),
        partial(situations.at_meeting, with_cookie(assistant), pk=meeting.pk),
        partial(situations.for_member, with_cookie(member), slug=gallery.slug),
        partial(situations.in_hall, with_cookie(member), pk=meeting.pk),
    ]

    def scan():
        session = member.session
        codes.note_scan(session, meeting)
        session.save()

    def rename():
        ada.name = "Ada King"
        ada.save_details()

    changes = {
        "the meeting opens": lambda: clock.set(moment(9)),
        "it is cancelled": lambda: meetings.set_cancelled(meeting, True, staff),
        "it is restored": lambda: meetings.set_cancelled(meeting, False, staff),
        "a code is scanned": scan,
        "the scan lapses": lambda: clock.set(moment(9, 6)),
        "a new scan": scan,
        "a new model": lambda: (add_person(gallery, "Grace", 3, shots=[1]), trained(gallery)),
        "a new name": rename,
        "a setting": lambda: this.update(keep_unknown_faces=True),
        "the gallery's name": lambda: this.update(name="Optics"),
        "the room's name": lambda: Room.objects.update(name="Aula"),
        "a membership ends": lambda: ada.memberships.update(cancelled=True),
        "it goes on": lambda: ada.memberships.update(cancelled=False),
        "the shift ends with someone inside": lambda: (at_kiosk(room, ada, clock.now), clock.set(moment(10))),
        "they have left": lambda: (at_kiosk(room, ada, clock.now, "Check out"), clock.set(moment(11, 1))),
        "it is reopened": lambda: meetings.reopen(meeting, staff),
        "it is closed": lambda: meetings.close(meeting, staff),
        "the next day": lambda: clock.set(moment(7, day=MONDAY + timedelta(days=1))),
        "it is archived": lambda: this.update(archived=MONDAY),
        "it is brought back": lambda: this.update(archived=None),
        "consent is withdrawn": lambda: ada.record_consent(ConsentState.WITHDRAWN, "No.", None, Consent.How.SELF),
        "an erasure": lambda: erase(Person.objects.get(name="Grace"), None),
        "an assistant goes": lambda: gallery.assistants.clear(),
        "and comes back": lambda: gallery.assistants.add(assistant.user),
        "staff go": lambda: gallery.staff.clear(),
        "and become administrators": lambda: User.objects.filter(pk=staff.pk).update(is_superuser=True),
        "a sign-in expires": lambda: Session.objects.filter(pk=owner.session.session_key).update(expire_date=clock.now),
        "a new password": lambda: User.objects.filter(pk=assistant.user.pk).update(password="other"),
        "a key is revoked": lambda: gallery.keys.get().revoke(None),
        "another is deleted": lambda: room.keys.all().delete(),
    }
    queries = SharedQueries()
    before = [seen_by(camera, queries) for camera in cameras]
    for name, change in changes.items():
        change()
        queries.look_again()
        after, afresh = [seen_by(camera, queries) for camera in cameras], SharedQueries()
        assert after == [seen_by(camera, afresh) for camera in cameras], name
        assert after != before, name
        before = after


def test_an_answer_is_not_kept_if_its_rows_changed_while_it_was_asked(gallery):
    def name_while_it_is_another():
        Gallery.objects.update(name="Optics")
        return Gallery.objects.get().name

    queries, rows = SharedQueries(), [(watches.GALLERY, gallery.slug)]
    answers = iter([name_while_it_is_another, lambda: Gallery.objects.get().name])
    ask = partial(queries.kept, lambda: next(answers)(), until_changed=rows)
    assert ask() == "Optics"
    Gallery.objects.update(name="Physics")
    queries.look_again()
    assert ask() == "Physics"


def test_a_model_is_used_once_its_weights_arrive(gallery, ada, settings, weights):
    without, settings.WEIGHTS_DIR = settings.WEIGHTS_DIR, weights
    gallery, queries, methods = trained(gallery), SharedQueries(), []
    for settings.WEIGHTS_DIR in (without, weights):
        queries.look_again()
        methods.append(lookups.recogniser(queries, gallery).method.name)
    assert methods == ["builtin", "sface"]


@pytest.mark.parametrize("galleries", [1, 6])
def test_a_usual_second_takes_the_same_few_queries_however_many_galleries_are_busy(clock, gallery, ada, galleries):
    sessions, rooms = [], []
    for number in range(galleries):
        each, staff = Gallery.objects.create(name=f"Course {number}"), signed_in(account(f"s{number}", Role.STAFF))
        each.staff.add(staff.user)
        each.memberships.create(person=ada, since=MONDAY)
        rooms.append(Room.objects.create(name=f"Room {number}"))
        slot(each, room=rooms[-1])
        sessions += [AttendanceSession(situations.at_kiosk, with_key(place)) for place in (each, rooms[-1])]
        sessions.append(AttendanceSession(situations.in_gallery, with_cookie(staff), slug=each.slug))
    queries = SharedQueries()
    clock.set(moment(9))
    hub._refresh(sessions, queries)
    for room in rooms:
        assert at_kiosk(room, ada, clock.now).marks
    Key.objects.update(last_heard=clock.set(moment(9, 1)))
    with CaptureQueriesContext(connection) as asked:
        assert all(hub._refresh(sessions, queries))
    assert len(asked) == 8
