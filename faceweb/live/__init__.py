"""Sockets and camera pages."""
