"""The site's own certificate authority. A device installs its certificate once, and then trusts what it issues.

Name constraints (RFC 5280, 4.2.1.10) keep it to the local network: even a stolen key cannot pose as an outside site.
"""

import ipaddress
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Self

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID
from django.conf import settings

from faceweb.core.errors import RefusedError
from faceweb.core.private_files import kept

LOCAL_NETWORKS = ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "169.254.0.0/16", "127.0.0.0/8")
LOCAL_DOMAINS = ("localhost", "local")
# Fixed dates, so that a wrong clock at the first start cannot spoil what every device installs.
AUTHORITY_PERIOD = (datetime(2020, 1, 1, tzinfo=UTC), datetime(2070, 1, 1, tzinfo=UTC))
SERVER_LIFETIME = timedelta(days=365)


def authority_file() -> Path:
    return Path(settings.DATA_DIR, "authority.pem")


@dataclass(frozen=True)
class KeyPair:
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey

    @classmethod
    def from_pem(cls, pem: str) -> Self:
        certificate = x509.load_pem_x509_certificate(pem.encode())
        key = serialization.load_pem_private_key(pem.encode(), password=None)
        if not isinstance(key, ec.EllipticCurvePrivateKey) or key.public_key() != certificate.public_key():
            raise ValueError("The key is not the certificate's.")
        return cls(certificate, key)

    @property
    def public_pem(self) -> str:
        return self.certificate.public_bytes(serialization.Encoding.PEM).decode()

    @property
    def private_pem(self) -> str:
        layout = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        return self.public_pem + self.key.private_bytes(*layout).decode()


class Authority(KeyPair):
    @classmethod
    def kept(cls, own_hosts: Iterable[str] = ()) -> Self:
        """Made at the first call, for the local network and `own_hosts`. Never replaced, since devices trust it."""
        try:
            return cls.from_pem(kept(authority_file(), lambda: cls._create(own_hosts).private_pem))
        except ValueError:
            raise RefusedError(
                f"{authority_file()} is damaged. Put a copy back, or delete it and install the new certificate "
                "on every device."
            ) from None

    @classmethod
    def _create(cls, own_hosts: Iterable[str]) -> Self:
        local = [_subtree(text) for text in (*LOCAL_DOMAINS, *LOCAL_NETWORKS)]
        # A constraint takes in all names beneath it, so a machine called "dev" must not get one.
        own = [_subtree(host) for host in own_hosts if "." in host and not _is_within(host, local)]
        key = ec.generate_private_key(ec.SECP256R1())
        name = _name(f"FaceWeb {secrets.token_hex(4)}")  # A device may trust several sites.
        signs_certificates = x509.KeyUsage(
            digital_signature=False,
            content_commitment=False,
            key_encipherment=False,
            data_encipherment=False,
            key_agreement=False,
            key_cert_sign=True,
            crl_sign=True,
            encipher_only=False,
            decipher_only=False,
        )
        certificate = (
            _for_servers(name, name, key, *AUTHORITY_PERIOD)
            .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
            .add_extension(signs_certificates, critical=True)
            .add_extension(x509.NameConstraints(local + own, excluded_subtrees=None), critical=True)
            .sign(key, hashes.SHA256())
        )
        return cls(certificate, key)

    @property
    def name(self) -> str:
        return str(self.certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)[0].value)

    @property
    def fingerprint(self) -> str:
        return self.certificate.fingerprint(hashes.SHA256()).hex(":").upper()

    def permits(self, host: str) -> bool:
        constraints = self.certificate.extensions.get_extension_for_class(x509.NameConstraints).value
        return _is_within(host, constraints.permitted_subtrees or [])

    def issue(self, hosts: Iterable[str]) -> KeyPair:
        """Browsers reject the whole certificate if one of the hosts is not permitted."""
        key = ec.generate_private_key(ec.SECP256R1())
        now = datetime.now(UTC)
        yesterday = now - timedelta(days=1)  # A device's clock may be behind ours.
        certificate = (
            _for_servers(_name("FaceWeb server"), self.certificate.subject, key, yesterday, now + SERVER_LIFETIME)
            .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(self.key.public_key()), critical=False)
            .add_extension(x509.SubjectAlternativeName(map(general_name, hosts)), critical=False)
            .sign(self.key, hashes.SHA256())
        )
        return KeyPair(certificate, key)


def general_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _subtree(text: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_network(text))
    except ValueError:
        return x509.DNSName(text)


def _is_within(host: str, subtrees: Iterable[x509.GeneralName]) -> bool:
    name = general_name(host)
    same_kind = [subtree.value for subtree in subtrees if type(subtree) is type(name)]
    if isinstance(name, x509.IPAddress):
        return any(name.value in network for network in same_kind)
    return any(f".{host}".endswith(f".{domain}") for domain in same_kind)


def _name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])


def _for_servers(
    subject: x509.Name, issuer: x509.Name, key: ec.EllipticCurvePrivateKey, start: datetime, end: datetime
) -> x509.CertificateBuilder:
    return (
        x509.CertificateBuilder(issuer, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(start)
        .not_valid_after(end)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
    )
