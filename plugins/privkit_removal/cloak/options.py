"""What users can set with --set cloak.OPTION=VALUE."""

from typing import Literal

from pydantic import Field

from privkit import Options


class CloakOptions(Options):
    recipe: Literal["robust", "tog"] = "robust"
    """robust survives cropping, resizing and JPEG; tog is the paper's attack."""
    effort: Literal["quick", "normal", "thorough"] = "normal"
    """quick, the default for video, attacks only the small models. thorough takes more steps."""
    budget: int = Field(default=12, ge=1, le=32)
    """The most that any colour value may change, out of 255. Only texture on people gets it all."""
    steps: int = Field(default=120, ge=1, le=10_000)
    """The most steps to take."""
    early_stop: bool = True
    """Stop once the effort is spent and every detector is far below its threshold (robust only)."""
    zoom: float = Field(default=0, ge=0, le=0.5)
    """Widen the range of input sizes that are attacked by this share; slower (robust only)."""
