"""The ways to change a walk: through the prior, or along its contour."""
