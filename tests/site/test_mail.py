from datetime import timedelta

from django.utils import timezone

from faceweb.privacy.erasure import erase
from faceweb.runtime import mail
from faceweb.runtime.models import Email


def states():
    mail.send_queued()
    return list(Email.objects.order_by("pk").values_list("state", flat=True))


def test_each_goes_once_whatever_happens_to_the_others_and_its_text_is_then_wiped(transactional_db, mail_server):
    addresses = ["first@example.org", "refused@example.org", "bad@", "last@example.org"]
    Email.objects.bulk_create(mail.compose(to, "Two\nlines", "A secret link") for to in addresses)
    assert states() == states() == ["sent", "failed", "failed", "sent"]
    assert [(each["To"], each["Subject"]) for each in mail_server.received] == [
        ("first@example.org", "Two lines"),
        ("last@example.org", "Two lines"),
    ]
    assert set(Email.objects.values_list("to", "body")) == {("", "")}


def test_mail_waits_an_hour_for_a_server_that_is_away_and_goes_with_an_erasure(ada, mail_server, settings):
    old, _, _ = Email.objects.bulk_create(
        mail.compose(ada.email, "Hello", "", about=each) for each in (None, None, ada.uuid)
    )
    Email.objects.filter(pk=old.pk).update(at=timezone.now() - timedelta(hours=2))
    settings.EMAIL_HOST = "127.0.0.2"  # Nothing listens there.
    assert states() == ["failed", "queued", "queued"]
    erase(ada, None)
    settings.EMAIL_HOST = "127.0.0.1"
    assert states() == ["failed", "sent"]
