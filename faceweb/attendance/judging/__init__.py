"""From facts to marks. All of it is pure: it has no database, and no clock of its own."""
