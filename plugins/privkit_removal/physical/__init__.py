"""Physical removal: erasing people and filling in the background."""
