"""The step that runs the protectors."""
