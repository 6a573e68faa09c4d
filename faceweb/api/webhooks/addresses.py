"""Where webhooks may go. The server can reach machines that the internet cannot, and must not be a way in to them."""

from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from django.conf import settings

GLOBAL_UNICAST = IPv6Network("2000::/3")
NAT64 = IPv6Network("64:ff9b::/96")


def is_allowed(address: str) -> bool:
    """Raises ValueError unless it is an IP address."""
    return is_public(ip_address(address)) or settings.WEBHOOKS_ALLOW_PRIVATE


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast
    if embedded := _embedded_ipv4(address):
        return is_public(embedded)
    return address.is_global and address in GLOBAL_UNICAST


def _embedded_ipv4(address: IPv6Address) -> IPv4Address | None:
    return IPv4Address(address.packed[-4:]) if address in NAT64 else address.ipv4_mapped or address.sixtofour
