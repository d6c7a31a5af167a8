"""What users can set with --set swap.OPTION=VALUE."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from privkit import Options


class SwapOptions(Options):
    manifold: Path | None = None
    """From `privkit manifold build bodies`. Default: the shipped descriptions."""
    margin: float = Field(default=0.03, ge=0, le=1)
    """How far masks are dilated, as a share of the person's size, plus 3 pixels."""
    min_size: int = Field(default=64, ge=0)
    """People whose longer side has fewer pixels are redacted instead."""
    shape_from: Literal["outline", "landmarks", "avatar"] = "outline"
    """landmarks needs no OpenPose. avatar also needs no PiDiNet, and starts from a stand-in."""
    face_points: bool = False
    """Give the generator the original's face points, which carry the shape of the face."""
    inner_edges: bool = False
    """Give it the edges of the original's face, hair and clothes, and not just the outline."""
    steps: int | None = Field(default=None, ge=1, le=500)
    """Default: the generator's own."""
    guidance: float | None = Field(default=None, ge=1, le=30)
    """How closely to follow the prompt. Default: the generator's own."""
    inpaint_scale: float = Field(default=1.0, ge=0, le=2)
    """The weight of the ControlNet that fits the body into the scene."""
    pose_scale: float = Field(default=1.0, ge=0, le=2)
    edge_scale: float = Field(default=0.5, ge=0, le=2)
    adapter_scale: float = Field(default=0.5, ge=0, le=1)
    """The weight of IP-Adapter, where the manifold allows it."""
