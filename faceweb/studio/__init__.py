"""The page on which guests try each method."""
