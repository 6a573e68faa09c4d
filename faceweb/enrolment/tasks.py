from faceweb.celery import app
from faceweb.enrolment.archive import cut_portraits
from faceweb.enrolment.models import DraftPhoto


@app.task
def sweep() -> None:
    """Go on with the ZIPs whose task was lost."""
    for draft in set(DraftPhoto.objects.filter(ready=False).values_list("draft", flat=True)):
        cut_portraits(draft)
