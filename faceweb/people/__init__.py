"""People, their photos and their consent."""
