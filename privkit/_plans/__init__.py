"""Between a plan's entries and the people in an input."""
