"""System checks that turn a wrong setting into a sentence."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core import checks

from faceweb.core.addresses import is_this_machine_only
from recognition.weights import SFACE, YUNET


@checks.register("faceweb")
def check_settings(**_: Any) -> list[checks.CheckMessage]:
    address = urlsplit(settings.SITE_URL)
    on_postgresql = "postgresql" in settings.DATABASE["ENGINE"]
    periods = (settings.KEEP_THUMBNAILS, settings.KEEP_SIGHTINGS, settings.KEEP_UNUSED_PHOTOS)
    errors = {
        "FACEWEB_URL must be the site's address with no path, such as https://faces.example.org.": (
            settings.SITE_URL and (address.scheme not in ("http", "https") or not address.hostname or address.path)
        ),
        "The FACEWEB_KEEP_..._DAYS settings must be at least 1.": min(periods).days < 1,
        "FACEWEB_SECRET_KEY must have at least 32 characters.": len(settings.SECRET_KEY) < 32,
    }
    warnings = {
        "FACEWEB_URL is not https://, so browsers on other machines will refuse to share their cameras.": (
            address.scheme == "http" and address.hostname not in ("localhost", "127.0.0.1")
        ),
        "Several servers must share one FACEWEB_SECRET_KEY, or a sign-in on one is not valid on the next.": (
            on_postgresql and settings.REDIS_URL and not settings.SECRET_KEY_IS_GIVEN
        ),
        "REDIS_URL is set without DATABASE_URL, so workers on other machines cannot see this site's data.": (
            settings.REDIS_URL and not on_postgresql
        ),
        f"FACEWEB_WEIGHTS_DIR has no intact {YUNET.name} or {SFACE.name}, so the method sface is not available.": (
            settings.WEIGHTS_DIR != settings.DATA_DIR / "weights"
            and not all(file.is_in(settings.WEIGHTS_DIR) for file in (YUNET, SFACE))
        ),
    }
    found: list[checks.CheckMessage] = [checks.Error(text) for text, wrong in errors.items() if wrong]
    return found + [checks.Warning(text) for text, wrong in warnings.items() if wrong]


@checks.register("faceweb")
def check_single_sign_on(**_: Any) -> list[checks.CheckMessage]:
    """No message repeats a value, since a secret may have been put in the wrong variable."""
    needed = ("OIDC_ISSUER", "OIDC_CLIENT_ID", "OIDC_CLIENT_SECRET")
    missing = [f"FACEWEB_{name}" for name in needed if not getattr(settings, name)]
    errors = {
        f"Single sign-on also needs {' and '.join(missing)}.": 0 < len(missing) < len(needed),
        "FACEWEB_OIDC_ISSUER must be the provider's https:// address, such as https://id.example.org/realms/staff.": (
            settings.OIDC_ISSUER and not _is_issuer(settings.OIDC_ISSUER)
        ),
        "FACEWEB_OIDC_ISSUER must end before /.well-known/.": "/.well-known/" in settings.OIDC_ISSUER,
    }
    return [checks.Error(text) for text, wrong in errors.items() if wrong]


def _is_issuer(text: str) -> bool:
    try:
        address = urlsplit(text)
    except ValueError:
        return False
    is_private = address.scheme == "https" or (address.scheme == "http" and is_this_machine_only(text))
    return is_private and bool(address.hostname) and not (address.username or address.query or address.fragment)
