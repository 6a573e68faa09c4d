"""Fills a site with a term's records and invented people, for other benchmarks. It runs inside `faceweb shell`."""

import resource
from datetime import UTC, datetime, timedelta

import numpy as np
from django.db import connection, transaction

from benchmarks.common import seconds
from faceweb.attendance import marks
from faceweb.attendance.models import CheckIn, Decision, Source, Status
from faceweb.galleries.models import Gallery, Membership
from faceweb.people.models import ConsentState, Person, Photo
from faceweb.recognisers import jobs
from faceweb.recognisers.models import Description
from faceweb.recognisers.recogniser import recogniser_for
from recognition.arrays import Array
from recognition.methods import Method

START = datetime(2026, 1, 5, 9, tzinfo=UTC)
PHOTOS_EACH = 5  # of an invented person


@transaction.atomic
def fill(meetings: int, sightings: int) -> None:
    gallery, random = Gallery.objects.get(), np.random.default_rng(0)
    gallery.memberships.update(since=START.date())
    people = list(gallery.roster().values_list("pk", flat=True))
    for number in range(meetings):
        hold_meeting(gallery, datetime.now(UTC) - timedelta(days=1 + number), people, random)
    camera, now = gallery.cameras.create(kind="kiosk", name="Door"), datetime.now(UTC)
    insert = (
        "INSERT INTO history_sighting (gallery_id, camera_id, person_id, at, corrected) VALUES (%s, %s, %s, %s, false)"
    )
    stamp = connection.ops.adapt_datetimefield_value
    with connection.cursor() as cursor:
        cursor.executemany(
            insert,
            [
                (
                    gallery.pk,
                    camera.pk,
                    people[n % len(people)] if n % 10 else None,
                    stamp(now - timedelta(seconds=15 * n)),
                )
                for n in range(sightings)
            ],
        )


def hold_meeting(gallery: Gallery, starts: datetime, people: list[int], random: np.random.Generator) -> None:
    late_after, ends = starts + timedelta(minutes=10), starts + timedelta(hours=1)
    meeting = gallery.meetings.create(
        title="Lecture", day=starts.date(), opens=starts, starts=starts, late_after=late_after, ends=ends
    )
    wanted = dict(zip(people, random.choice(Status.values, len(people), p=[0.7, 0.1, 0.05, 0.15]), strict=True))
    arrivals = {"present": starts, "late": late_after + timedelta(minutes=5)}
    CheckIn.objects.bulk_create(
        CheckIn(
            gallery=gallery,
            meeting=meeting,
            tied=True,
            person_id=person,
            since=arrivals[status],
            until=ends,
            source=Source.CAMERA,
        )
        for person, status in wanted.items()
        if status in arrivals
    )
    Decision.objects.bulk_create(
        Decision(meeting=meeting, person_id=person, status=Status.EXCUSED, source=Source.HAND)
        for person, status in wanted.items()
        if status == Status.EXCUSED
    )
    marks.judge_again([meeting.pk])


def invent_vectors(count: int, method: Method) -> Array:
    """One for each photo of `count` people, drawn from the population's scatter."""
    population, random = method.population, np.random.default_rng(0)
    between, within = (
        random.multivariate_normal(population.scatter.centre * 0, scatter, size, check_valid="ignore")
        for scatter, size in ((population.scatter.between, count), (population.scatter.within, PHOTOS_EACH * count))
    )
    return np.asarray((between.repeat(PHOTOS_EACH, axis=0) + within) @ population.basis.T + population.mean, "<f4")


@transaction.atomic
def invent_people(count: int, method: Method) -> list[Person]:
    people = Person.objects.bulk_create(
        Person(code=f"i{n}", name=f"Invented {n}", consent=ConsentState.GIVEN) for n in range(count)
    )
    photos = Photo.objects.bulk_create(
        Photo(person=each, source=str(n), box=[], jpeg=b"") for each in people for n in range(PHOTOS_EACH)
    )
    Description.objects.bulk_create(
        Description(photo=photo, method_version=method.version, vector=vector.tobytes())
        for photo, vector in zip(photos, invent_vectors(count, method), strict=True)
    )
    return people


def train_on_invented_people(count: int) -> None:
    """Prints the seconds of the job and of a match."""
    gallery = Gallery.objects.get()
    people, vectors = invent_people(count, gallery.wanted_method), invent_vectors(200, gallery.wanted_method)
    Membership.objects.bulk_create(Membership(gallery=gallery, person=each, since=START.date()) for each in people)
    jobs.request(gallery.pk)
    training = seconds(lambda: jobs.finish(gallery))
    model = recogniser_for(Gallery.objects.get()).model
    matching = seconds(lambda: [model.match(vector) for vector in vectors[:1000]])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{len(model.people)} people: trained in {training:.1f} s and {peak:.0f} MB; a match takes {matching:.2f} ms")
