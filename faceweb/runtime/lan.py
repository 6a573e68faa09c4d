"""Serving the local network: this machine's addresses, and a certificate for them."""

import ipaddress
import socket
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psutil
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

from faceweb.core.private_files import write_private

LIFETIME = timedelta(days=820)  # Apple's devices refuse a certificate of more than 825


def addresses() -> list[str]:
    """IPv4 addresses, with those that a home or school router hands out first and loopback last."""
    found = {
        entry.address
        for entries in psutil.net_if_addrs().values()
        for entry in entries
        if entry.family == socket.AF_INET
    }
    return sorted(found, key=lambda text: (text.startswith("127."), not text.startswith(("192.168.", "10.")), text))


def host_names() -> list[str]:
    name = socket.gethostname().lower()
    return ["localhost", name, f"{name}.local"] if name.isascii() else ["localhost"]


def certificate(path: Path) -> str:
    """Keep a key and its certificate in one file, and return the certificate's fingerprint.

    It is replaced only when it is about to expire, because every device must then accept it again.
    """
    now = datetime.now(UTC)
    if not path.exists() or x509.load_pem_x509_certificate(path.read_bytes()).not_valid_after_utc < now + timedelta(30):
        write_private(path, _self_signed(now).decode())
    return x509.load_pem_x509_certificate(path.read_bytes()).fingerprint(hashes.SHA256()).hex(":").upper()


def _self_signed(now: datetime) -> bytes:
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "FaceWeb")])
    names = [*map(x509.DNSName, host_names()), *(x509.IPAddress(ipaddress.ip_address(text)) for text in addresses())]
    signed = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + LIFETIME)
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    return signed.public_bytes(pem) + key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
