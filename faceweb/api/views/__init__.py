"""Each view checks its input and calls the function that the pages call."""
