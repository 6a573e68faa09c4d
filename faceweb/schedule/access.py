from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils import timezone

from faceweb.accounts.access import signed_in
from faceweb.galleries import policy
from faceweb.schedule.models import Meeting


def meeting_for(request: HttpRequest, pk: int) -> Meeting:
    theirs = Meeting.objects.filter(gallery__in=policy.galleries_run_by(signed_in(request)))
    meeting = get_object_or_404(theirs.select_related("gallery"), pk=pk)
    timezone.activate(meeting.gallery.zone)
    return meeting
