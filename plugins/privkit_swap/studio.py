"""Gathers the models and the manifold for one job, and says what is missing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from privkit import LANDMARKER, Backends, Manifold, ModelError, Role, Task
from privkit_swap.bodies.choosing import default_manifold, read_manifold, suits_adapter
from privkit_swap.options import SwapOptions
from privkit_swap.roles import (
    BODY_DESCRIBER,
    BODY_GENERATOR,
    EDGE_FINDER,
    GUIDE_ADAPTER,
    POSE_FINDER,
    BodyDescriber,
    BodyGenerator,
    EdgeFinder,
    GuideAdapter,
    PoseFinder,
)

_SHAPERS: dict[str, list[Role[Any]]] = {
    "outline": [POSE_FINDER, EDGE_FINDER],
    "landmarks": [LANDMARKER, EDGE_FINDER],
    "avatar": [LANDMARKER],
}


@dataclass(frozen=True, kw_only=True)
class Studio:
    poses: PoseFinder | None
    """None where the landmarks give the pose."""
    edges: EdgeFinder | None
    """None where an avatar gives the edges."""
    generator: BodyGenerator
    adapter: GuideAdapter | None
    describer: BodyDescriber
    embedder: str
    manifold: Manifold


def fetch_studio(backends: Backends, options: SwapOptions) -> Manifold | None:
    """Returns the user's manifold. What can fail at no cost is tried before any download."""
    own = read_manifold(options.manifold) if options.manifold else None
    if own:
        own.require_embedder(backends.name(BODY_DESCRIBER))
    adapters = [GUIDE_ADAPTER] if own and suits_adapter(own) else []
    roles: list[Role[Any]] = [
        *_SHAPERS[options.shape_from],
        *adapters,
        BODY_GENERATOR,
        BODY_DESCRIBER,
    ]
    with _pointing_elsewhere():
        backends.fetch(*roles)
    return own


def open_studio(task: Task, options: SwapOptions) -> Studio:
    backends = task.backends
    own, shapers = fetch_studio(backends, options), _SHAPERS[options.shape_from]
    with _pointing_elsewhere():
        studio = Studio(
            poses=backends.get(POSE_FINDER) if POSE_FINDER in shapers else None,
            edges=backends.get(EDGE_FINDER) if EDGE_FINDER in shapers else None,
            adapter=backends.get(GUIDE_ADAPTER) if own and suits_adapter(own) else None,
            generator=backends.get(BODY_GENERATOR),
            describer=backends.get(BODY_DESCRIBER),
            embedder=backends.name(BODY_DESCRIBER),
            manifold=own or default_manifold(task),
        )
    width = studio.manifold.arrays["embeddings"].shape[1]
    if studio.adapter and studio.adapter.width != width:
        raise ModelError(
            f"{studio.adapter.weights} takes embeddings of {studio.adapter.width} numbers, and "
            f"those in {options.manifold} have {width}. Use the published IP-Adapter and ViT-H-14."
        )
    return studio


@contextmanager
def _pointing_elsewhere() -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        remedy = "Neither --mode avatar nor 'privkit body redact' needs a generator."
        raise ModelError(f"{error} {remedy}") from error
