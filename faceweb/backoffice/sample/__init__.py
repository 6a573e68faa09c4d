"""A sample class, so that a new administrator can look around before any real person is on the site."""
