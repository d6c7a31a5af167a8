"""What users can set with --set avatar.OPTION=VALUE."""

from typing import Literal

from pydantic import Field

from privkit import Options


class AvatarOptions(Options):
    style: Literal["figure", "skeleton", "silhouette"] = "figure"
    """A clothed and shaded figure, its bones with a plain face, or its flat outline."""
    walk: Literal["theirs", "own"] = "theirs"
    """In a video, own has the stand-in walk their path in its own style, which hides gait."""
    smallest: int = Field(default=40, ge=16)
    """People whose longer side has fewer pixels get a cover."""
