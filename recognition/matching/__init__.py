"""From vectors to names: PCA and LDA, and the threshold that keeps strangers unknown."""
