"""Check-ins, leave and decisions, and the marks that are judged from them."""
