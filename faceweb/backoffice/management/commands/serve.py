import contextlib
import io
import sys
from argparse import SUPPRESS, ArgumentParser
from typing import Any

import segno
from django.conf import settings
from django.core.management import CommandError
from django.urls import reverse
from twisted.internet.error import CannotListenError

from faceweb.accounts.first_run import setup_token
from faceweb.backoffice.senders import find_sender
from faceweb.recognisers import weights
from faceweb.runtime import database, machine
from faceweb.runtime.background import repeating
from faceweb.runtime.command import SiteCommand
from faceweb.runtime.counters import counters
from faceweb.runtime.https import Https
from faceweb.runtime.processes import Processes

MAX_PROCESSES = 64
DEFAULT_PROCESSES_AT_START = 2  # A small site on a large machine never needs the rest.


class Command(SiteCommand):
    help = "Start the site, with its worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--lan", action="store_true", help="serve HTTPS to other devices on your network")
        parser.add_argument("--host", help="the address to listen on (default: this machine only)")
        parser.add_argument("--no-worker", action="store_true", help="when `faceweb worker` runs elsewhere")
        parser.add_argument(
            "--workers", type=int, metavar="N", help="web processes (default: by this machine's cores and memory)"
        )
        parser.add_argument("--assist", type=int, nargs=2, help=SUPPRESS)  # for the processes that `serve` starts

    def execute(self, *args: Any, **options: Any) -> Any:
        if options["assist"]:  # The first process has prepared the database, and given any warnings.
            self.needs_database, options["skip_checks"] = False, True
        return super().execute(*args, **options)

    def handle(self, *args: Any, port: int, host: str | None, no_worker: bool, **options: Any) -> None:
        host = host or ("0.0.0.0" if settings.LAN else "127.0.0.1")
        if not 0 <= port < 2**16:
            raise CommandError("--port must be between 0 and 65535.")
        processes = _processes(options["workers"], host)
        from faceweb.runtime import server  # It installs Twisted's reactor.

        database.share_pool(processes.count)
        https = Https(host) if settings.LAN else None
        web = server.WebServer(https, find_sender)

        with contextlib.ExitStack() as running:
            if https:
                running.enter_context(repeating(https.refresh, https.REFRESH_SECONDS))
            if options["assist"]:
                number, table = options["assist"]
                counters.share(table, number)
                web.assist()
                return
            token = setup_token()

            def on_ready(port: int) -> None:
                if not no_worker:
                    running.enter_context(server.embedded_worker())
                weights.fetch_in_background()
                address = f"https://{https.address}:{port}" if https else f"http://localhost:{port}"
                self.stdout.write(banner(settings.SITE_URL or address, https, token))
                self.stdout.flush()

            try:
                web.listen(host, port, processes, on_ready)
            except CannotListenError:
                message = f"Port {port} on {host} is in use or not allowed. Choose another with --port."
                raise CommandError(message) from None


def _processes(asked: int | None, host: str) -> Processes:
    if asked is not None and not 1 <= asked <= MAX_PROCESSES:
        raise CommandError(f"--workers must be between 1 and {MAX_PROCESSES}.")
    count = asked or machine.default_processes()
    if count > 1 and not machine.CAN_SHARE_A_PORT:
        raise CommandError("Several web processes can share a port only on Linux. Leave out --workers.")
    command = [sys.executable, "-m", "faceweb", "serve", f"--host={host}", f"--workers={count}", "--assist"]
    return Processes(count, asked or DEFAULT_PROCESSES_AT_START, command)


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
