"""The default swapper: a synthetic face, turned, relit and blended in."""
