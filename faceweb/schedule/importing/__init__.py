"""Timetables from files: read one, choose galleries, plan the changes, then make them."""
