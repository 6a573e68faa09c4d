"""The home page: what is on now and next, and what waits for the user."""
