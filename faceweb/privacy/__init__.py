"""Erasure, retention, the data of one person, and backups."""
