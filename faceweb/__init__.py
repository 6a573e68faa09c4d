"""Attendance by face, in a browser, on your own server."""
