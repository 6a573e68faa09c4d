"""Telling other programs of marks and closed meetings, as standardwebhooks.com describes."""
