"""Which manifold a job searches."""

import hashlib
from pathlib import Path

import numpy as np

from privkit import Manifold, Task, UsageError
from privkit_swap.bodies.recipe import KIND, embed_descriptions
from privkit_swap.bodies.search import FEWEST_BODIES, unit
from privkit_swap.catalogue import ADAPTED_EMBEDDER
from privkit_swap.roles import BODY_DESCRIBER


def read_manifold(path: Path) -> Manifold:
    manifold = Manifold.load(path, KIND)
    rebuild = "Build it again with 'privkit manifold build bodies'."
    if not all(entry.get("activity") and entry.get("description") for entry in manifold.entries):
        raise UsageError(f"{path} has a body without an activity or a description. {rebuild}")
    if len(manifold.entries) < FEWEST_BODIES:
        raise UsageError(f"{path} has only one body, which leaves no guide to choose. {rebuild}")
    return manifold


def suits_adapter(manifold: Manifold) -> bool:
    """IP-Adapter was trained on one model's embeddings of pictures, and not on those of words."""
    is_of_photos = all(entry.get("embedded") == "photo" for entry in manifold.entries)
    return is_of_photos and manifold.embedder == ADAPTED_EMBEDDER


def default_manifold(task: Task) -> Manifold:
    """The shipped one. For another describer, its descriptions are embedded anew, and cached."""
    shipped, embedder = Manifold.shipped(KIND), task.backends.name(BODY_DESCRIBER)
    if embedder == shipped.embedder:
        return shipped
    if embedder == ADAPTED_EMBEDDER:
        task.notice(
            "The guides are the shipped descriptions, which enter as prompts alone. For the "
            "paper's photos and IP-Adapter, run 'privkit manifold build bodies DIR --preset "
            "paper', and name the result in swap.manifold."
        )
    describer = task.backends.get(BODY_DESCRIBER)
    # The signs of one embedding tell apart two sets of weights under the same name.
    signs = np.packbits(unit(describer.embed_texts(["a person"]))[0, :32] > 0)
    digest = hashlib.sha256(repr(shipped.entries).encode() + signs.tobytes()).hexdigest()
    return Manifold.cached(
        KIND,
        f"{embedder}-{digest[:12]}",
        lambda: embed_descriptions(shipped.entries, describer, embedder, task.progress),
    )
