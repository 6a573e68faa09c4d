from datetime import timedelta

from django.db.models import Q
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone

from faceweb.accounts.access import signed_in
from faceweb.accounts.models import User
from faceweb.galleries import policy
from faceweb.galleries.access import entered
from faceweb.schedule.models import Meeting, MeetingQuerySet

ASSISTANTS_REACH = timedelta(hours=12)  # before a meeting opens, and after its planned end


def meetings_marked_by(user: User) -> MeetingQuerySet:
    """Assistants reach only the meetings of the day, so they can neither read nor rewrite the term."""
    now = timezone.now()
    of_the_day = Q(opens__lte=now + ASSISTANTS_REACH, ends__gte=now - ASSISTANTS_REACH)
    assisted = Q(of_the_day, gallery__in=policy.galleries_assisted_by(user))
    return Meeting.objects.filter(Q(gallery__in=policy.galleries_run_by(user)) | assisted)


def meeting_for(request: HttpRequest, pk: int, *, or_assistants: bool = False) -> Meeting:
    user = signed_in(request)
    theirs = (
        meetings_marked_by(user) if or_assistants else Meeting.objects.filter(gallery__in=policy.galleries_run_by(user))
    )
    meeting = get_object_or_404(theirs.select_related("gallery"), pk=pk)
    entered(request, meeting.gallery)
    return meeting
