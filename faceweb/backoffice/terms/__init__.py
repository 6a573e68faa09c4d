"""The end of a term: archiving a gallery, copying it for the next, and deleting it."""
