from faceweb.attendance import meetings
from faceweb.celery import app


@app.task
def close_meetings() -> None:
    meetings.close_overdue()
