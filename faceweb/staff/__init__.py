"""Inviting staff, and giving them roles and galleries."""
