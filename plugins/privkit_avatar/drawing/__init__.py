"""From shapes in space to pixels in the scene."""
