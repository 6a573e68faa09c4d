"""Staff name an unknown face with one tap. That marks the person, may teach the model, and can be undone whole."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from faceweb.accounts.models import User
from faceweb.attendance import check_ins, corrections, evidence, marks
from faceweb.attendance.likely_members import MAX_OFFERED, vector_of
from faceweb.attendance.models import CheckIn, Tap
from faceweb.attendance.unknown_faces import UnknownFace
from faceweb.core.errors import RefusedError
from faceweb.enrolment import learning
from faceweb.enrolment.photos import Shot
from faceweb.galleries import policy
from faceweb.history.models import Sighting, Snapshot
from faceweb.people.models import Person, Photo
from faceweb.recognisers.comparing import Comparer
from faceweb.recognisers.recogniser import recogniser_for
from faceweb.schedule.models import Meeting
from recognition.faces import Box
from recognition.portraits import THUMBNAIL, Portrait

NAMED = gettext_noop("Staff named the face.")
UNDONE = gettext_noop("The naming of a face was undone.")
CAMERAS_CATCH_UP = timedelta(seconds=3)  # by when every open camera has the new model
FACE_IN_THUMBNAIL = Box(0, 0, THUMBNAIL, THUMBNAIL).grown(0.7)  # roughly


@dataclass(frozen=True)
class Tapped:
    tap: Tap
    why_not_learnt: str = ""


def name_face(meeting: Meeting, face: UnknownFace, person_id: int, by: User) -> Tapped:
    """Check the person in as of when they were seen. A face that has a name already keeps it until that is undone."""
    person = meeting.gallery.members_on(meeting.day).filter(pk=person_id).first()
    if person is None:
        raise RefusedError(_("They are not a member on the day of this meeting."))
    try:  # Describing faces takes a while, so it is done before anything is locked.
        shots, why_not_learnt = _shots_to_learn(meeting, face, person, by), ""
    except RefusedError as refusal:
        shots, why_not_learnt = [], str(refusal)
    with transaction.atomic():
        if not check_ins.may_be_recognised(person.pk):
            raise RefusedError(_("They have not consented to face recognition. Mark them in the register."))
        if not any(not each.cancelled for each in marks.lock([meeting.pk])):
            raise RefusedError(_("The meeting is cancelled. Restore it first."))
        if standing := Tap.objects.filter(face=face.id, undone=None).first():
            return Tapped(standing)
        try:
            photos = learning.keep(person, shots, by) if shots else []
        except RefusedError as refusal:
            photos, why_not_learnt = [], str(refusal)
        tap = Tap.objects.create(face=face.id, check_in=_check_in(meeting, face, person), has_taught=bool(photos))
        tap.photos.set(photos)
        _judge(meeting, by, NAMED)
    return Tapped(tap, why_not_learnt)


def _shots_to_learn(meeting: Meeting, face: UnknownFace, person: Person, by: User) -> list[Shot]:
    if reason := learning.obstacle(person, by):
        raise RefusedError(reason)
    recogniser = recogniser_for(meeting.gallery)
    vector = vector_of(face.crops, recogniser)
    rivals = [] if vector is None else [int(label) for label in recogniser.model.nearest(vector, MAX_OFFERED)]
    return learning.checked_shots(person, face.crops, meeting.gallery, rivals)


def _check_in(meeting: Meeting, face: UnknownFace, person: Person) -> CheckIn:
    """The camera's sighting of an unknown face becomes theirs. It is gone if the camera named the face after all."""
    sighting = Sighting.objects.select_for_update().filter(pk=face.sighting or 0, at=face.at).first()
    if sighting and sighting.person:
        raise RefusedError(_("This face was given to a member in the history meanwhile. Correct it there."))
    if sighting:
        Sighting.objects.filter(pk=sighting.pk).update(person=person, corrected=True)
        # The larger picture of an unknown face would otherwise be kept as long as a member's thumbnail.
        Snapshot.objects.filter(sighting=sighting).update(jpeg=b"", box=[])
    return meeting.check_ins.create(
        gallery=meeting.gallery,
        tied=True,
        person=person,
        since=face.at,
        until=face.at,
        source=face.source,
        reason=NAMED,
        sighting=sighting,
    )


@transaction.atomic
def undo(tap: Tap, by: User) -> int:
    """Take back the check-in, the sighting, the photos and what the model made of them.

    Cameras may since have given the face that name by themselves. Those sightings go too, and their number is returned.
    """
    check_in = tap.check_in
    Person.objects.select_for_update().filter(pk=check_in.person_id).first()
    if not Tap.objects.filter(pk=tap.pk, undone=None).update(undone=timezone.now()):
        return 0
    misnamed = _misnamed_since(tap, by) if tap.has_taught else []
    CheckIn.objects.filter(pk=check_in.pk).update(withdrawn=True, sighting=None)
    Sighting.objects.filter(pk=check_in.sighting_id or 0).update(person=None, corrected=False)
    if not check_in.gallery.keep_unknown_faces:
        Snapshot.objects.filter(pk=check_in.sighting_id or 0).delete()
    for sighting in misnamed:
        corrections.correct(sighting, None, by)
    assert check_in.meeting
    _judge(check_in.meeting, by, UNDONE)
    Photo.objects.filter(pk__in=list(tap.photos.values_list("pk", flat=True))).unlearn()
    return len(misnamed)


def just_undone(named: Collection[tuple[int, datetime]]) -> set[tuple[int, datetime]]:
    """Of these people and the moments when a camera named them, those that may rest on the model of a wrong tap."""
    earliest = min(at for person, at in named)
    theirs = Tap.objects.filter(check_in__person__in={person for person, at in named}, has_taught=True)
    undone = theirs.filter(undone__gte=earliest - CAMERAS_CATCH_UP).values_list("check_in__person", "at", "undone")
    return {
        (person, at)
        for taught, since, until in undone
        for person, at in named
        if person == taught and until and since <= at <= until + CAMERAS_CATCH_UP
    }


def _misnamed_since(tap: Tap, by: User) -> list[Sighting]:
    """The person's later sightings whose thumbnail is nearer to the tap's photos than to any of their others.

    Where there is nothing left to compare, those at the same meeting are taken for it.
    """
    check_in = tap.check_in
    comparer = Comparer.of(check_in.gallery)
    photos = comparer.faces_of(check_in.person.photos.filter(approved=True))
    taught = photos.keys() & set(tap.photos.values_list("pk", flat=True))

    def is_misnamed(sighting: Sighting) -> bool:
        snapshot = Snapshot.objects.filter(sighting=sighting).first() if taught else None
        described = snapshot and comparer.describe(Portrait(bytes(snapshot.thumbnail), FACE_IN_THUMBNAIL))
        face = comparer.face(described.vector) if described else None
        if face is None:
            return sighting.meeting_id == check_in.meeting_id
        return max(photos, key=lambda photo: float(photos[photo] @ face)) in taught

    galleries = policy.galleries_marked_by(by).filter(archived=None)
    later = check_in.person.sightings.filter(at__gte=tap.at, gallery__in=galleries, corrected=False, failure="")
    return list(filter(is_misnamed, later))


def _judge(meeting: Meeting, by: User, cause: str) -> None:
    """Whether someone was at one meeting decides whether a later check-in of theirs counts at the next."""
    marks.judge_again([meeting.pk, *evidence.overlapping(meeting).values_list("pk", flat=True)], by, cause)
