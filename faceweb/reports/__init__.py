"""Rates, hours, exports and warnings."""
