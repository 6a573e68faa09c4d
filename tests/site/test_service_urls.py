import pytest
from kombu import Connection

from faceweb.core import service_urls

SERVICES = {
    "database": ("postgres://me:{}@host:5432/faceweb", lambda found: (found["PASSWORD"], found["HOST"])),
    "redis": ("rediss://me:{}@host:6379/0", lambda url: (Connection(url).password, Connection(url).hostname)),
    "email": ("smtp+tls://me:{}@host:587", lambda found: (found["EMAIL_HOST_PASSWORD"], found["EMAIL_HOST"])),
}


@pytest.fixture
def read(monkeypatch):
    def read(service, url):
        monkeypatch.setenv("SOME_URL", url)
        return getattr(service_urls, service)("SOME_URL")

    return read


@pytest.mark.parametrize("service", SERVICES)
def test_a_password_arrives_whole(read, service):
    url, login_of = SERVICES[service]
    for password in ("open#sesame", "123#sesame", "op@en:ses;ame", "[open] sesame+", "öpen,sesame"):
        assert login_of(read(service, url.format(password))) == (password, "host")
    assert login_of(read(service, url.format("open%2Fses%3Fame%25"))) == ("open/ses?ame%", "host")


@pytest.mark.parametrize("service", SERVICES)
def test_a_wrong_address_is_refused_without_its_password(read, service, recwarn):
    url, _ = SERVICES[service]
    wrong = [
        url.format(password) for password in ("open/sesame", "open?sesame", "123/sesame", "12?sesame=", "a@b/sesame")
    ]
    right = url.format("sesame")
    wrong += ["x" + right, right.partition("//")[2], right.partition("@")[0], right.replace("host:", "host:x")]
    for each in wrong:
        with pytest.raises(SystemExit, match=r"^SOME_URL must be an address") as refusal:
            read(service, each)
        assert "sesame" not in str(refusal.value)
    assert not recwarn


def test_other_forms_of_address_still_work(read):
    assert read("database", "postgres:///faceweb?host=/run/postgresql&user=me@work")["OPTIONS"]["user"] == "me@work"
    assert read("database", "postgresql://me@one:5432,two:5433/faceweb")["HOST"] == "one,two"
    assert read("email", "smtp+tls://me@example.org:sesame@host:587")["EMAIL_HOST_USER"] == "me@example.org"
    assert read("email", "filemail:////tmp/mail")["EMAIL_FILE_PATH"] == "/tmp/mail"
    assert read("redis", "redis://redis") == "redis://redis"
