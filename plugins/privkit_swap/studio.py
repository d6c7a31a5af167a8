"""Gathers the models and the manifold for one job, and says what is missing."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from privkit import Manifold, Model, ModelError, Role, Task
from privkit_swap.bodies.choosing import default_manifold, read_manifold, suits_adapter
from privkit_swap.catalogue import BACKENDS, require_packages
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


def open_studio(task: Task, manifold_file: Path | None) -> Studio:
    """What can fail at no cost is tried first, so that nothing is downloaded in vain."""
    backends = task.backends
    embedder = backends.name(BODY_DESCRIBER)
    own = read_manifold(manifold_file) if manifold_file else None
    if own:
        own.require_embedder(embedder)
    is_adapted = own is not None and suits_adapter(own)
    roles: list[Role[Any]] = [POSE_FINDER, EDGE_FINDER, BODY_GENERATOR, BODY_DESCRIBER]
    names = [backends.name(role) for role in (*roles, *([GUIDE_ADAPTER] if is_adapted else []))]
    try:
        require_packages(*names)
        studio = Studio(
            poses=backends.get(POSE_FINDER),
            edges=backends.get(EDGE_FINDER),
            adapter=backends.get(GUIDE_ADAPTER) if is_adapted else None,
            generator=backends.get(BODY_GENERATOR),
            describer=backends.get(BODY_DESCRIBER),
            embedder=embedder,
            manifold=own or default_manifold(task),
        )
    except ModelError as error:
        absent = ", ".join(_absent_models(names))
        listing = f" The swap lacks these models: {absent}." if absent else ""
        raise ModelError(
            f"{error}{listing} 'privkit body redact' hides people without a generator."
        ) from error
    width = studio.manifold.arrays["embeddings"].shape[1]
    if studio.adapter and studio.adapter.width != width:
        raise ModelError(
            f"{studio.adapter.weights} takes embeddings of {studio.adapter.width} numbers, and "
            f"those in {manifold_file} have {width}. Use the published IP-Adapter and ViT-H-14."
        )
    return studio


def _absent_models(backends: list[str]) -> list[str]:
    """The store stops at the first, and would send the user back once for each of the others."""
    models = [model for each in BACKENDS if each.name in backends for model in each.models]
    return [model.name for model in models if not _is_here(model)]


def _is_here(model: Model) -> bool:
    from huggingface_hub import try_to_load_from_cache

    names = [file.name for file in model.files]
    if root := os.environ.get("PRIVKIT_MODELS"):
        own = Path(root).expanduser()
        places = [own / model.name, *([own] if len(names) == 1 else [])]
        if any(all((place / name).is_file() for name in names) for place in places):
            return True
    cached = (try_to_load_from_cache(model.repo or "", n, revision=model.revision) for n in names)
    return all(isinstance(path, str) for path in cached)
