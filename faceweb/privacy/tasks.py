from faceweb.celery import app
from faceweb.privacy import retention


@app.task
def enforce_retention() -> None:
    retention.enforce()
