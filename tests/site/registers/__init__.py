"""Ordinary days that must give the right register, as staff and programs go through them."""
