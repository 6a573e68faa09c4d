"""Sending email in the background. No page waits for the mail server, and one refused address stops no other."""

import contextlib
import logging
import re
import smtplib
import time
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core import mail
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from faceweb.runtime.models import Email

SECONDS_PER_RUN = 20  # The scheduler then calls again, so a long list never makes it look stuck.
GIVE_UP_AFTER = timedelta(hours=1)  # of a mail server that is away, or asks us to wait
WIPED = {"to": "", "reply_to": "", "subject": "", "body": ""}

logger = logging.getLogger(__name__)


def compose(to: str, subject: str, body: str, *, about: UUID | None = None, reply_to: str = "") -> Email:
    """Saving the result queues it. `about` is the uuid of the person whom it concerns."""
    return Email(to=to, subject=" ".join(subject.split()), body=body.strip(), about=about, reply_to=reply_to)


def send_queued() -> None:
    queued = Email.objects.filter(state=Email.State.QUEUED)
    if not queued.exists():
        return
    deadline, server = time.monotonic() + SECONDS_PER_RUN, mail.get_connection()
    try:
        server.open()
    except OSError as error:
        _postpone(queued, _cause(error))
        return
    for email in list(queued.order_by("pk")):
        if time.monotonic() > deadline or not _send(email, server):
            break
    with contextlib.suppress(OSError):
        server.close()


def abandon_queued(problem: str) -> None:
    waiting = Email.objects.filter(state__in=[Email.State.QUEUED, Email.State.SENDING])
    waiting.update(state=Email.State.FAILED, problem=problem, **WIPED)


def problem_in_words(problem: str) -> str:
    """A stored problem, which is in English, in the reader's language."""
    if code := re.search(r"\d{3}", problem):
        return gettext(problem.replace(code[0], "%(code)s")) % {"code": code[0]}
    return problem and gettext(problem)


def _send(email: Email, server: Any) -> bool:
    """Returns whether the connection is still good. The message is claimed first, so that it never goes twice."""
    row = Email.objects.filter(pk=email.pk)
    if not row.filter(state=Email.State.QUEUED).update(state=Email.State.SENDING):
        return True
    reply_to = [email.reply_to] if email.reply_to else None
    try:
        mail.EmailMessage(email.subject, email.body, to=[email.to], reply_to=reply_to, connection=server).send()
    except (OSError, ValueError) as error:
        code = _reply_code(error)
        if isinstance(error, ValueError) or code >= 500:
            row.update(state=Email.State.FAILED, problem=_cause(error), **WIPED)
        else:
            _postpone(row, _cause(error))
        return bool(code) or isinstance(error, ValueError)
    row.update(state=Email.State.SENT, problem="", **WIPED)
    return True


def _postpone(emails: QuerySet[Email], problem: str) -> None:
    if emails.exclude(problem=problem).exists():
        logger.warning("Email is waiting. %s", problem)
    emails.update(state=Email.State.QUEUED, problem=problem)
    emails.filter(at__lt=timezone.now() - GIVE_UP_AFTER).update(state=Email.State.FAILED, **WIPED)


def _reply_code(error: Exception) -> int:
    """SMTP's: 4xx for “later”, 5xx for “never”. It is 0 if the server did not answer."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return max(code for code, _ in error.recipients.values())
    return error.smtp_code if isinstance(error, smtplib.SMTPResponseException) else 0


def _cause(error: Exception) -> str:
    """In our own words, since the server's may repeat the address."""
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return gettext_noop("The mail server did not accept the site's user name and password.")
    if isinstance(error, ValueError):
        return gettext_noop("The address is not valid.")
    if not (code := _reply_code(error)):
        return gettext_noop("The mail server cannot be reached.")
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return gettext_noop("The mail server refused the address (code %(code)s).") % {"code": code}
    return gettext_noop("The mail server refused the message (code %(code)s).") % {"code": code}
