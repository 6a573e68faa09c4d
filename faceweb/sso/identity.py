from dataclasses import dataclass


@dataclass(frozen=True)
class Identity:
    """Who the provider says that someone is."""

    issuer: str
    subject: str
    email: str
    is_verified: bool
