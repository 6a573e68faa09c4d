from django.utils.crypto import salted_hmac

from faceweb.accounts.models import User


def setup_token() -> str | None:
    """The secret in the link that creates the first administrator. There is none once they exist."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return salted_hmac("first administrator", "", algorithm="sha256").hexdigest()[:32]
