"""The step that measures the saved output."""
