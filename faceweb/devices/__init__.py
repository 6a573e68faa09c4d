"""Rooms, kiosks, keys and pairing."""
