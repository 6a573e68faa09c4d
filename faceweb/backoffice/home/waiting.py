"""What waits for a user. A count on the home page and the page that it links to come from the same query."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from faceweb.accounts.models import User
from faceweb.attendance import member_requests
from faceweb.attendance.models import ATTENDED, Mark, Status
from faceweb.attendance.tallies import Tally
from faceweb.devices.models import Key
from faceweb.enrolment.approval import decisions as approval
from faceweb.enrolment.models import SharingRequest
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery
from faceweb.privacy.models import ErasureRequest
from faceweb.schedule.access import meetings_marked_by
from faceweb.schedule.models import Meeting, MeetingQuerySet


@dataclass(frozen=True)
class Task:
    label: str
    page: str  # the name of its URL
    count: int

    @property
    def url(self) -> str:
        return reverse(self.page)


def tasks_for(user: User) -> list[Task]:
    """Only the kinds of which something waits."""
    tasks = [Task(_("Meetings to confirm"), "meetings_to_confirm", meetings_to_confirm(user).count())]
    if user.is_staff:
        tasks += [
            Task(_("Photos to approve"), "waiting_photos", approval.waiting_for(user).count()),
            Task(_("Members' requests"), "member_requests", member_requests.waiting_for(user).count()),
            Task(_("Devices that are offline"), "offline_devices", len(offline_devices(user))),
            Task(_("People under the threshold"), "under_threshold", len(under_threshold(user))),
        ]
    if policy.is_administrator(user):
        askers = SharingRequest.objects.waiting().values("by").distinct()  # All that one account asks is one request.
        tasks += [
            Task(_("Requests to share students"), "sharing", askers.count()),
            Task(_("Erasure requests"), "erasure_requests", ErasureRequest.objects.waiting().count()),
        ]
    return [task for task in tasks if task.count]


def meetings_to_confirm(user: User) -> MeetingQuerySet:
    over = meetings_marked_by(user).not_cancelled().over(timezone.now())
    return over.filter(state=Meeting.State.TO_CONFIRM, gallery__archived=None)


def offline_devices(user: User) -> list[Key]:
    """The kiosks and fixed cameras of the user's galleries, and of the rooms in which those meet."""
    galleries = _galleries_in_use(user)
    if policy.is_administrator(user):
        in_their_rooms = Q(room__isnull=False)
    else:
        in_their_rooms = Q(room__in=Meeting.objects.filter(gallery__in=galleries).values("room"))
    devices = Key.objects.filter(Q(gallery__in=galleries) | in_their_rooms, scope__in=Key.AT_DOORS, revoked=None)
    return [device for device in devices.select_related("gallery", "room").order_by("pk") if not device.is_online]


def under_threshold(user: User) -> dict[int, dict[int, Tally]]:
    """By person and then by gallery, the tallies of current members that are under the gallery's threshold."""
    galleries = _galleries_in_use(user).exclude(threshold=None)
    thresholds = dict(galleries.values_list("pk", "threshold"))
    members = set(policy.current_memberships(galleries).values_list("person", "gallery"))
    counts = (
        Mark.objects.filter(meeting__in=Meeting.objects.held().filter(gallery__in=galleries))
        .values_list("person", "meeting__gallery")
        .annotate(
            came=Count("status", filter=Q(status__in=ATTENDED)), missed=Count("status", filter=Q(status=Status.ABSENT))
        )
        .filter(missed__gt=0)
    )
    found: defaultdict[int, dict[int, Tally]] = defaultdict(dict)
    for person, gallery, came, missed in counts:
        tally = Tally(present=came, absent=missed)
        if (person, gallery) in members and tally.is_below(thresholds.get(gallery)):
            found[person][gallery] = tally
    return found


def _galleries_in_use(user: User) -> QuerySet[Gallery]:
    return policy.galleries_run_by(user).filter(archived=None)
