"""Who was seen, where and when."""
