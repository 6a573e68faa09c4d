import contextlib
import io
from argparse import ArgumentParser
from typing import Any

import segno
from django.conf import settings
from django.core.management import CommandError
from django.urls import reverse
from twisted.internet.error import CannotListenError

from faceweb.accounts.first_run import setup_token
from faceweb.backoffice.senders import find_sender
from faceweb.recognisers import weights
from faceweb.runtime.background import repeating
from faceweb.runtime.command import SiteCommand
from faceweb.runtime.https import Https


class Command(SiteCommand):
    help = "Start the site, with its worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--lan", action="store_true", help="serve HTTPS to other devices on your network")
        parser.add_argument("--host", help="the address to listen on (default: this machine only)")
        parser.add_argument("--no-worker", action="store_true", help="when `faceweb worker` runs elsewhere")

    def handle(self, *args: Any, port: int, host: str | None, no_worker: bool, **options: Any) -> None:
        from faceweb.runtime import server

        host = host or ("0.0.0.0" if settings.LAN else "127.0.0.1")
        if not 0 <= port < 2**16:
            raise CommandError("--port must be between 0 and 65535.")
        https = Https(host) if settings.LAN else None
        token = setup_token()

        with contextlib.ExitStack() as running:

            def on_ready(port: int) -> None:
                if https:
                    running.enter_context(repeating(https.refresh, https.REFRESH_SECONDS))
                if not no_worker:
                    running.enter_context(server.embedded_worker())
                weights.fetch_in_background()
                address = f"https://{https.address}:{port}" if https else f"http://localhost:{port}"
                self.stdout.write(banner(settings.SITE_URL or address, https, token))
                self.stdout.flush()

            try:
                server.listen(host, port, https, find_sender, on_ready)
            except CannotListenError:
                message = f"Port {port} on {host} is in use or not allowed. Choose another with --port."
                raise CommandError(message) from None


def banner(address: str, https: Https | None, token: str | None) -> str:
    lines = [f"FaceWeb is running at {address}/  (Ctrl-C stops it)", f"Its data is in {settings.DATA_DIR}"]
    if https:
        steps = address + reverse("certificate")
        code = io.StringIO()
        segno.make_qr(steps).terminal(code, compact=True)
        lines += [
            code.getvalue(),
            f"Install the site's certificate once on each device, from {steps}",
            "Until then, its browser warns. The certificate's SHA-256 fingerprint is",
            https.authority.fingerprint,
        ]
    if token:
        lines += ["", "Create the first administrator at:", address + reverse("setup", args=[token])]
    return "\n".join(lines)
