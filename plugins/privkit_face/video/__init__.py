"""One new face for a whole track: survey it, cast an identity, then paint the frames."""
