"""What users can set with --set cloak.OPTION=VALUE."""

from typing import Literal

from pydantic import Field

from privkit import Options


class CloakOptions(Options):
    recipe: Literal["robust", "tog"] = "robust"
    """robust survives resizing and JPEG; tog is the paper's attack."""
    budget: int = Field(default=8, ge=1, le=32)
    """The most that any colour value may change, out of 255."""
    steps: int = Field(default=120, ge=1, le=10_000)
    """The most steps to take."""
    early_stop: bool = True
    """Stop once every detector is far below its threshold (robust only)."""
    zoom: float = Field(default=0, ge=0, le=0.5)
    """Also attack input sizes within this share of the detector's own; slower (robust only)."""
