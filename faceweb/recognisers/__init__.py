"""Jobs, model versions and weights: all that it takes for a gallery to name faces."""
