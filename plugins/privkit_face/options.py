"""What users can set with --set face.OPTION=VALUE."""

from pathlib import Path

from pydantic import Field

from privkit import Options


class FaceOptions(Options):
    manifold: Path | None = None
    """A file from 'privkit manifold build faces', in place of the one that builds itself."""
    sphere: float = Field(default=0.25, gt=0, le=1)
    """The share of the candidates that the sphere around the most dissimilar face holds."""
    smallest: int = Field(default=32, ge=24)
    """Faces under this many pixels high are redacted."""
