"""Timetables, days off and meetings."""
