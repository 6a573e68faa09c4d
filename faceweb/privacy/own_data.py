"""All that is held on one person, as a ZIP."""

import io
import json
import zipfile

import numpy as np
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import F

from faceweb.attendance.models import Badge
from faceweb.enrolment.models import PhotoReview
from faceweb.history.models import Snapshot
from faceweb.people.models import Person
from faceweb.recognisers.models import Description


def archive(person: Person) -> bytes:
    account, gallery_name = person.user, F("gallery__name")
    at_meeting = {"gallery": F("meeting__gallery__name"), "title": F("meeting__title"), "starts": F("meeting__starts")}
    record = {
        "id": person.code,
        "name": person.name,
        "email": person.email,
        "language on their invitation": person.last_language,
        "earlier ids, names and emails": list(person.aliases.values("kind", "value")),
        "account": account
        and {key: getattr(account, key) for key in ("username", "email", "date_joined", "last_login", "last_language")},
        "single sign-on": list(account.sso_links.values("issuer", "subject")) if account else [],
        "consent": list(person.consent_records.values("state", "wording", "at", "how", recorded_by=F("by__username"))),
        "consent to learning": list(
            person.learning_consents.values("allowed", "wording", "at", "how", recorded_by=F("by__username"))
        ),
        "photos": list(person.photos.values("id", "added", "approved", "learnt")),
        "memberships": list(person.memberships.values("since", "until", "cancelled", name=gallery_name)),
        "groups": list(person.group_memberships.values("since", "until", name=F("group__name"))),
        "erasure requests": list(person.erasure_requests.values("asked", "state", "closed", "reason")),
        "invitations": list(person.invitations.values("created", "expires", "address")),
        "requests to add them to a gallery": list(person.sharing_requests.values("asked", name=gallery_name)),
        "photo review": PhotoReview.objects.filter(person=person).values("at", "approved", "count", "reason").first(),
        "check-ins": list(
            person.check_ins.values("since", "until", "direction", "source", "withdrawn", name=gallery_name)
        ),
        "leave": list(person.leave.values("first_day", "last_day", "reason", name=gallery_name)),
        "decisions of staff": list(
            person.decisions.values("at", "status", "reason", "since", "until", "breaks", "withdrawn", **at_meeting)
        ),
        "requests": list(
            person.member_requests.values(
                "asked", "status", "first_day", "last_day", "reason", "state", "answer", name=gallery_name
            )
        ),
        "PIN and badge": Badge.objects.filter(person=person).values("issued").first(),
        "warnings": list(person.warnings.values("at", "absences", name=gallery_name, state=F("email__state"))),
        "marks": list(person.marks.values("status", "source", "reason", "first_seen", "last_seen", **at_meeting)),
        "changes to marks": list(person.mark_changes.values("at", "status", "source", "reason", **at_meeting)),
        "sightings": list(person.sightings.values("id", "at", "score", name=gallery_name, seen_by=F("camera__name"))),
        "vectors": [
            {"photo": each.photo_id, "values": np.frombuffer(each.vector, "<f4").tolist()}
            for each in Description.objects.filter(photo__person=person)
        ],
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("record.json", json.dumps(record, cls=DjangoJSONEncoder, ensure_ascii=False, indent=1))
        for photo in person.photos.all():
            zipped.writestr(f"photos/{photo.pk}.jpg", bytes(photo.jpeg))
        for snapshot in Snapshot.objects.filter(sighting__person=person):
            zipped.writestr(f"sightings/{snapshot.pk}.jpg", bytes(snapshot.jpeg or snapshot.thumbnail))
    return file.getvalue()
