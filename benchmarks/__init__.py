"""Timings and accuracy, measured through the interfaces that users call. docs/ quotes their output."""
