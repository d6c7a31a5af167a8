"""What users can set with --set face.OPTION=VALUE."""

from pathlib import Path

from pydantic import Field

from privkit import Options


class FaceOptions(Options):
    manifold: Path | None = None
    """A file from 'privkit manifold build faces', in place of the one that builds itself."""
    keep_traits: bool = True
    """Choose a face of about the person's age, sex and skin tone. Without it, the furthest one."""
    cover_children: bool = True
    """Cover the face of anyone who looks like a child, since every new face is an adult's."""
    sphere: float = Field(default=0.25, gt=0, le=1)
    """Without keep_traits: the share of the faces, around the furthest, that are drawn among."""
    smallest: int = Field(default=48, ge=24)
    """Faces under this many pixels high are redacted. They show too little to fit a new one."""
