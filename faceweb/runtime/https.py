"""HTTPS for `serve --lan`: a certificate that follows this machine's addresses and the date."""

import logging
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from django.conf import settings
from filelock import FileLock
from twisted.internet import ssl
from twisted.internet.interfaces import IOpenSSLContextFactory
from zope.interface import implementer

from faceweb.core.addresses import Network
from faceweb.core.private_files import write_private
from faceweb.runtime import lan
from faceweb.runtime.authority import Authority, KeyPair, authority_file, general_name

logger = logging.getLogger(__name__)

RENEW_BEFORE = timedelta(days=30)
EVERY_INTERFACE = ("0.0.0.0", "::")


@implementer(IOpenSSLContextFactory)
class Https:
    """Twisted asks for the context at each connection, so a new certificate needs no restart."""

    REFRESH_SECONDS = 5

    def __init__(self, interface: str) -> None:
        self._interface = interface
        self._file = Path(settings.DATA_DIR, "certificate.pem")
        self._configured_hosts = list(settings.ALLOWED_HOSTS)
        self.address = ""
        self.authority = Authority.kept(self._hosts())
        self._served: x509.Certificate | None = None
        self._renew()

    def getContext(self) -> Any:
        return self._context

    def refresh(self) -> None:
        try:
            self._renew()
        except OSError as error:
            logger.warning("The new certificate could not be saved: %s", error.strerror)

    def _renew(self) -> None:
        hosts = self._hosts()
        settings.ALLOWED_HOSTS = list(dict.fromkeys(self._configured_hosts + hosts))
        self._announce(lan.addresses()[0] if self._interface in EVERY_INTERFACE else self._interface)
        permitted = [host for host in hosts if self.authority.permits(host)]
        if self._served and _is_good_for(self._served, permitted):
            return
        with FileLock(self._file.with_suffix(".lock")):  # Another web process may be renewing it too.
            if (stored := self._stored()) and _is_good_for(stored.certificate, permitted):
                self._serve(stored)
                return
            issued = self.authority.issue(permitted)
            self._serve(issued)
            write_private(self._file, issued.private_pem)

    def _hosts(self) -> list[str]:
        public_name = urlsplit(settings.SITE_URL).hostname or ""
        given = [host for host in (public_name, self._interface) if lan.HOST_NAME.fullmatch(host)]
        hosts = [*lan.addresses(), *lan.host_names(), *given]
        return [host for host in dict.fromkeys(hosts) if host not in EVERY_INTERFACE]

    def _announce(self, host: str) -> None:
        address = f"[{host}]" if ":" in host else host
        if address != self.address and not self.authority.permits(host):
            logger.warning(
                "Browsers will warn at this machine's address, which the site's certificate does not cover. "
                "Delete %s, start again, and install the new certificate on every device.",
                authority_file(),
            )
        self.address = Network.address = address

    def _stored(self) -> KeyPair | None:
        """None if the file is missing, damaged or not from our authority."""
        try:
            stored = KeyPair.from_pem(self._file.read_text())
            stored.certificate.verify_directly_issued_by(self.authority.certificate)
        except (FileNotFoundError, ValueError, TypeError, InvalidSignature):
            return None
        return stored

    def _serve(self, pair: KeyPair) -> None:
        own = ssl.PrivateCertificate.loadPEM(pair.private_pem)  # type: ignore[no-untyped-call]
        self._context = own.options().getContext()
        self._served = pair.certificate


def _is_good_for(certificate: x509.Certificate, hosts: list[str]) -> bool:
    names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    is_in_date = certificate.not_valid_before_utc < datetime.now(UTC) < certificate.not_valid_after_utc - RENEW_BEFORE
    return is_in_date and all(general_name(host) in names for host in hosts)
