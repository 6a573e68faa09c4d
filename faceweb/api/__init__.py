"""REST, under /api/v1/, and webhooks."""
