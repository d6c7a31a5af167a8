"""A procedural 3D walker, which is all that the shipped models have seen."""
