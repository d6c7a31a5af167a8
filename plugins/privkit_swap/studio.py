"""Gathers the models and the manifold for one job, and says what is missing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from privkit import Backends, Manifold, ModelError, Role, Task
from privkit_swap.bodies.choosing import default_manifold, read_manifold, suits_adapter
from privkit_swap.catalogue import require_packages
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


@dataclass(frozen=True, kw_only=True)
class Studio:
    poses: PoseFinder
    edges: EdgeFinder
    generator: BodyGenerator
    adapter: GuideAdapter | None
    describer: BodyDescriber
    embedder: str
    manifold: Manifold


def fetch_studio(backends: Backends, manifold_file: Path | None) -> Manifold | None:
    """Returns the user's manifold. What can fail at no cost is tried before any download."""
    own = read_manifold(manifold_file) if manifold_file else None
    if own:
        own.require_embedder(backends.name(BODY_DESCRIBER))
    roles: list[Role[Any]] = [POSE_FINDER, EDGE_FINDER, BODY_GENERATOR, BODY_DESCRIBER]
    if own and suits_adapter(own):
        roles.insert(2, GUIDE_ADAPTER)
    with _pointing_to_redact():
        require_packages(*map(backends.name, roles))
        backends.fetch(*roles)
    return own


def open_studio(task: Task, manifold_file: Path | None) -> Studio:
    backends = task.backends
    own = fetch_studio(backends, manifold_file)
    with _pointing_to_redact():
        studio = Studio(
            poses=backends.get(POSE_FINDER),
            edges=backends.get(EDGE_FINDER),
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
            f"those in {manifold_file} have {width}. Use the published IP-Adapter and ViT-H-14."
        )
    return studio


@contextmanager
def _pointing_to_redact() -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        remedy = "'privkit body redact' hides people without a generator."
        raise ModelError(f"{error} {remedy}") from error
