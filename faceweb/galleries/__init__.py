"""Galleries, their groups, members and staff, and who may do what to whom."""
