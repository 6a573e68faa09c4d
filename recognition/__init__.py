"""Finding, following and recognising faces. It never imports Django; docs/library.md shows it used alone."""
