"""Finding and recognizing faces, and giving people new ones."""
