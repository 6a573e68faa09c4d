"""Galleries, their members, staff and keys, and the training of their models."""
