"""Photos that members take themselves count only once staff have approved them."""
