class RefusedError(Exception):
    """An action cannot be done. The message says why, in words for the user."""
