"""Scripts that rebuild recognition/assets. docs/training.md gives the order."""
