from faceweb.celery import app, send_again
from faceweb.enrolment.archive import cut_portraits
from faceweb.enrolment.models import DraftPhoto


@app.task
def sweep() -> None:
    """Go on with the ZIPs whose task was lost."""
    send_again(cut_portraits, DraftPhoto.objects.filter(ready=False).values_list("draft", flat=True))
