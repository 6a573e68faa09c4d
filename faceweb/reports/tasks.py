from faceweb.celery import send_after_commit
from faceweb.reports.models import AttendanceWarning
from faceweb.reports.warnings import send_queued


def sweep() -> None:
    """Send again the tasks that were lost."""
    queued = AttendanceWarning.objects.filter(state=AttendanceWarning.State.QUEUED)
    for gallery in set(queued.values_list("gallery", flat=True)):
        send_after_commit(send_queued, gallery)
