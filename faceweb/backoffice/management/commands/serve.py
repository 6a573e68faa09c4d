import contextlib
import io
from argparse import ArgumentParser
from typing import Any

import segno
from django.conf import settings
from django.core.management import CommandError
from django.urls import reverse

from faceweb.accounts.first_run import setup_token
from faceweb.recognisers import weights
from faceweb.runtime.command import SiteCommand


class Command(SiteCommand):
    help = "Start the site, with its worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--lan", action="store_true", help="serve HTTPS to other devices on your network")
        parser.add_argument("--host", help="the address to listen on (default: this machine only)")
        parser.add_argument("--no-worker", action="store_true", help="when `faceweb worker` runs elsewhere")

    def handle(self, *args: Any, port: int, host: str | None, no_worker: bool, **options: Any) -> None:
        from faceweb.runtime import lan, server

        host = host or ("0.0.0.0" if settings.LAN else "127.0.0.1")
        endpoint, fingerprint = f"tcp:{port}:interface={quoted(host)}", ""
        if settings.LAN:
            pem = settings.DATA_DIR / "certificate.pem"
            fingerprint = lan.certificate(pem)
            endpoint = f"ssl:{port}:interface={quoted(host)}:privateKey={quoted(str(pem))}"
        token = setup_token()

        with contextlib.ExitStack() as running:

            def on_ready(port: int) -> None:
                if not no_worker:
                    running.enter_context(server.embedded_worker())
                weights.fetch_in_background()
                address = f"https://{lan.addresses()[0]}:{port}" if settings.LAN else f"http://localhost:{port}"
                self.stdout.write(banner(settings.SITE_URL or address, fingerprint, token))
                self.stdout.flush()

            if not 0 <= port < 2**16 or not server.listen(endpoint, on_ready):
                raise CommandError(f"Port {port} on {host} is in use or not allowed. Choose another with --port.")


def banner(address: str, fingerprint: str, token: str | None) -> str:
    lines = [f"FaceWeb is running at {address}/  (Ctrl-C stops it)", f"Its data is in {settings.DATA_DIR}"]
    if fingerprint:
        code = io.StringIO()
        segno.make_qr(address).terminal(code, compact=True)
        warning = "Each browser warns once about the certificate. Accept it if its SHA-256 fingerprint is"
        lines += [code.getvalue(), warning, fingerprint]
    if token:
        lines += ["", "Create the first administrator at:", address + reverse("setup", args=[token])]
    return "\n".join(lines)


def quoted(text: str) -> str:
    """For Twisted's endpoint strings, in which a colon parts the arguments."""
    return text.replace("\\", "\\\\").replace(":", "\\:").replace("=", "\\=")
