"""The manifold of bodies: its words, building one, and searching it."""
