"""Errors, names, spreadsheets and page helpers. It knows no model."""
