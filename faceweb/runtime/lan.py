"""What this machine is called on the local network."""

import ipaddress
import re
import socket

import psutil

HOST_NAME = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)*")


def addresses() -> list[str]:
    """IPv4 addresses, with the one that other devices most likely reach first."""
    switched_off = {name for name, state in psutil.net_if_stats().items() if not state.isup}
    found = {
        entry.address
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if entry.family == socket.AF_INET and name not in switched_off
    }
    return sorted(found | {"127.0.0.1"}, key=_likeliest_first)


def _likeliest_first(text: str) -> tuple[bool | str, ...]:
    address = ipaddress.IPv4Address(text)
    is_from_a_router = text.startswith(("192.168.", "10."))
    # Virtual machines and containers add networks in which this machine is the gateway.
    is_gateway = text.endswith(".1")
    return address.is_loopback, address.is_link_local, is_gateway, not is_from_a_router, text


def host_names() -> list[str]:
    name = socket.gethostname().lower()
    if not HOST_NAME.fullmatch(name):
        return ["localhost"]
    return ["localhost", name, f"{name.partition('.')[0]}.local"]
