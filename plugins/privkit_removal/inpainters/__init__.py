"""The backends that fill a hole."""
