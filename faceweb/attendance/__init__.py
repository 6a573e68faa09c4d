"""Timetables, meetings, marks, corrections and reports."""
