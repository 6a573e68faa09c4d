"""The Django admin and the status page."""
