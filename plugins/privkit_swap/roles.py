"""The jobs that the swap has for models."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from privkit import Pixels, Role, expect_floats, expect_picture

Method: TypeAlias = Callable[..., Any]
Area: TypeAlias = NDArray[np.bool_]
Vectors: TypeAlias = NDArray[np.float32]


class PoseFinder(Protocol):
    def draw_poses(self, pixels: Pixels, inside: Area, *, face_points: bool) -> Pixels:
        """The skeletons that lie mostly `inside`, in OpenPose's colours on black."""


class EdgeFinder(Protocol):
    def draw_edges(self, pixels: Pixels) -> Pixels:
        """Soft edges, white on black."""


class BodyDescriber(Protocol):
    """Puts pictures and words in one space. Vectors are as the model gives them, of any length."""

    def embed_photo(self, pixels: Pixels) -> Vectors: ...

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        """A row for each text."""


@dataclass(frozen=True)
class GuideAdapter:
    """An IP-Adapter, through which a photo's embedding enters the generator."""

    weights: Path
    width: int
    """Of the embeddings that it takes."""


@dataclass(frozen=True, eq=False)
class NewBody:
    description: str
    place: Area
    embedding: Vectors | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Order:
    """All that a generator is told. Its pictures have one size, of about the generator's own."""

    scene: Pixels
    """Black wherever `hole` is true."""
    hole: Area
    pose: Pixels
    edges: Pixels
    bodies: Sequence[NewBody]
    seed: int
    steps: int | None = None
    """None for the generator's own default, as for `guidance`."""
    guidance: float | None = None
    inpaint_scale: float = 1.0
    pose_scale: float = 1.0
    edge_scale: float = 0.5
    adapter: GuideAdapter | None = None
    """With one, each of the bodies has an embedding."""
    adapter_scale: float = 0.5
    start: Pixels | None = None
    """The scene with drawn stand-ins in the hole, to start from in place of pure noise."""


class BodyGenerator(Protocol):
    @property
    def side(self) -> int:
        """Of the square that it was trained on. An order's sides are multiples of an eighth."""

    def generate(self, order: Order, progress: Callable[[float], None]) -> Pixels:
        """A picture of the order's size, of which only the hole is used."""


def _probe_poses(finder: PoseFinder, pixels: Pixels) -> str:
    drawn = finder.draw_poses(pixels, np.ones(pixels.shape[:2], bool), face_points=True)
    if not drawn.any():
        raise ValueError("found no pose in a photo of one person")
    return f"its skeleton covers {drawn.any(axis=2).mean():.1%} of the photo"


def _probe_edges(finder: EdgeFinder, pixels: Pixels) -> str:
    return f"{(finder.draw_edges(pixels) > 127).mean():.0%} of the photo is edges"


def _probe_describer(describer: BodyDescriber, pixels: Pixels) -> str:
    photo = describer.embed_photo(pixels)
    texts = describer.embed_texts(["a photo of a person", "a photo of a bridge"])
    person, bridge = texts @ photo / np.linalg.norm(texts, axis=1) / np.linalg.norm(photo)
    return f"similarity {person:.2f} to 'a person', {bridge:.2f} to 'a bridge'"


def _probe_generator(generator: BodyGenerator, pixels: Pixels) -> str:
    from PIL import Image

    side = generator.side
    truth = np.asarray(Image.fromarray(pixels).resize((side, side)))
    hole = np.zeros((side, side), bool)
    hole[:, : side * 3 // 4] = True
    blank = np.zeros_like(truth)
    order = Order(
        scene=truth * ~hole[..., None],
        hole=hole,
        pose=blank,
        edges=blank,
        bodies=[NewBody("a man in his fifties, wearing a grey suit", hole)],
        seed=0,
        steps=4,
    )
    error = np.abs(generator.generate(order, lambda fraction: None).astype(np.int16) - truth)
    return (
        f"in 4 steps it paints a hole {error[hole].mean():.0f} of 255 levels from the original, "
        f"and keeps the rest to within {error[~hole].mean():.0f}"
    )


def _draw_poses(draw: Method, pixels: Pixels, inside: Area, *, face_points: bool) -> Pixels:
    return expect_picture(draw(pixels, inside, face_points=face_points), pixels)


_EDGES = {"draw_edges": lambda draw, pixels: expect_picture(draw(pixels), pixels)}
_VECTORS: dict[str, Method] = {
    "embed_photo": lambda embed, pixels: expect_floats(embed(pixels), "a vector", (None,)),
    "embed_texts": lambda embed, texts: expect_floats(embed(texts), "vectors", (len(texts), None)),
}


def _generate(generate: Method, order: Order, progress: Callable[[float], None]) -> Pixels:
    return expect_picture(generate(order, progress), order.scene)


POSE_FINDER: Role[PoseFinder] = Role(
    "pose-finder",
    default="openpose",
    on_demand=True,
    contract={"draw_poses": _draw_poses},
    probe=_probe_poses,
)
EDGE_FINDER: Role[EdgeFinder] = Role(
    "edge-finder", default="pidinet", on_demand=True, contract=_EDGES, probe=_probe_edges
)
BODY_DESCRIBER: Role[BodyDescriber] = Role(
    "body-describer",
    default="siglip",
    paper="clip-interrogator",
    on_demand=True,
    contract=_VECTORS,
    probe=_probe_describer,
)
BODY_GENERATOR: Role[BodyGenerator] = Role(
    "body-generator",
    default="multi-controlnet-lcm",
    paper="multi-controlnet",
    on_demand=True,
    contract={"generate": _generate},
    probe=_probe_generator,
)
GUIDE_ADAPTER: Role[GuideAdapter] = Role(
    "guide-adapter",
    default="ip-adapter",
    on_demand=True,
    probe=lambda adapter, pixels: f"takes embeddings of {adapter.width} numbers",
)
