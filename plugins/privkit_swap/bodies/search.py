"""The guide search: the closest activity, and the furthest body within it (section 3.4)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from privkit import Box, Manifold, Pixels
from privkit_swap.roles import Vectors

FEWEST_BODIES = 2
_CONTEXT = 0.1
_GREY = 128


@dataclass(frozen=True, eq=False)
class Guide:
    activity: str
    description: str
    embedding: Vectors


def unit(vectors: NDArray[np.floating]) -> Vectors:
    wide = vectors.astype(np.float32)
    return np.asarray(wide / np.maximum(np.linalg.norm(wide, axis=-1, keepdims=True), 1e-12))


def view_around(box: Box) -> Box:
    """A square, which no embedder squeezes or crops, with a little of what the person is doing."""
    side = round(max(box.width, box.height) * (1 + 2 * _CONTEXT))
    left, top = (box.left + box.right - side) // 2, (box.top + box.bottom - side) // 2
    return Box(left, top, left + side, top + side)


def crop_view(pixels: Pixels, view: Box, blanked: NDArray[np.bool_] | None = None) -> Pixels:
    """Grey beyond the picture, and where `blanked`, which lines up with the view, is true."""
    shown = view.intersection(Box(0, 0, pixels.shape[1], pixels.shape[0]))
    crop = np.full((view.height, view.width, 3), _GREY, np.uint8)
    crop[shown.moved(-view.left, -view.top).slices] = pixels[shown.slices]
    if blanked is not None:
        crop[blanked] = _GREY
    return crop


def rank_activities(manifold: Manifold, person: Vectors) -> Sequence[str]:
    """Closest first, by the mean direction of each one's bodies."""
    activities = np.array([entry["activity"] for entry in manifold.entries])
    bodies = unit(manifold.arrays["embeddings"])

    def likeness(name: str) -> float:
        return float(unit(bodies[activities == name].mean(axis=0)) @ person)

    return sorted(dict.fromkeys(activities.tolist()), key=likeness, reverse=True)


def find_guide(manifold: Manifold, person: Vectors, embedder: str, attempt: int = 0) -> Guide:
    """A later attempt takes the next furthest, but stays in the further half."""
    distances = manifold.distances(person, embedder)
    activity = rank_activities(manifold, person)[0]
    # The nearest of all may be a photo of this very person, and alone in its activity.
    *furthest_first, _ = np.argsort(-distances, kind="stable").tolist()
    alike = [row for row in furthest_first if manifold.entries[row]["activity"] == activity]
    candidates = alike or furthest_first
    row = candidates[attempt % max(1, len(candidates) // 2)]
    embedding = manifold.arrays["embeddings"][row].astype(np.float32)
    return Guide(activity, manifold.entries[row]["description"], embedding)
