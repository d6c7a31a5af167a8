"""A manifold of faces, opened for drawing identities from."""

import hashlib
import os
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from privkit import (
    FACE_EMBEDDER,
    FACE_FINDER,
    SAMPLE_FACE,
    Backends,
    Face,
    FaceEmbedder,
    Manifold,
    Pixels,
    PrivkitError,
    Progress,
)
from privkit_face.blend.matching import Traits, suitable, traits_of
from privkit_face.manifold import recipe
from privkit_face.manifold.recipe import KIND
from privkit_face.roles import Identity

USERS_FOLDER = "synthetic-faces"
_RECIPE_VERSION = 1

Pick = tuple[int, bool]
"""An entry, and whether to mirror it."""


class Gallery:
    def __init__(self, manifold: Manifold, name: str) -> None:
        pictures, landmarks = (manifold.arrays.get(each) for each in ("pictures", "landmarks"))
        if (
            pictures is None
            or landmarks is None
            or pictures.dtype != np.uint8
            or (pictures.shape[3:], landmarks.shape[1:]) != ((3,), (5, 2))
        ):
            raise PrivkitError(f"{name} holds no pictures of faces. Build it again.")
        self.manifold = manifold
        self.identities = list(map(recipe.as_identity, pictures, landmarks))

    @cached_property
    def _traits(self) -> list[Traits]:
        return [traits_of(each.pixels, each.face) for each in self.identities]

    def fitting(self, pixels: Pixels, face: Face) -> list[Pick]:
        return suitable(traits_of(pixels, face), self._traits)

    def everyone(self) -> list[Pick]:
        return [(index, False) for index in range(len(self.identities))]

    def identity(self, pick: Pick) -> Identity:
        index, is_mirrored = pick
        identity = self.identities[index]
        if not is_mirrored:
            return identity
        landmarks = np.array(identity.face.landmarks)[[1, 0, 2, 4, 3]]
        landmarks[:, 0] = identity.pixels.shape[1] - 1 - landmarks[:, 0]
        return recipe.as_identity(np.ascontiguousarray(identity.pixels[:, ::-1]), landmarks)


def in_order_of_trial(
    picks: list[Pick],
    distances: NDArray[np.float32] | None,
    between: Callable[[int], NDArray[np.float32]],
    sphere: float,
    rng: np.random.Generator,
) -> Iterator[Pick]:
    """First, shuffled, those in a sphere around the most dissimilar; then the rest, furthest first.

    `distances` are the entries' from the original, and `between` gives theirs from an entry.
    """
    order = rng.permutation(len(picks))
    if distances is not None:
        rows = [index for index, _ in picks]
        away = distances[rows]
        from_furthest = between(rows[int(away.argmax())])[rows]
        is_inside = (from_furthest <= np.quantile(from_furthest, sphere)) & (
            away >= np.median(away)
        )
        rest = np.argsort(-away, kind="stable")
        order = np.concatenate([order[is_inside[order]], rest[~is_inside[rest]]])
    return (picks[index] for index in order)


# The last one opened, so that a batch opens it once.
_opened: dict[str, Gallery] = {}


def open_gallery(file: Path | None, backends: Backends, progress: Progress) -> Gallery:
    key = _key(file or _users_folder(), backends)
    if key not in _opened:
        _opened.clear()
        if file:
            gallery = Gallery(Manifold.load(file, KIND), str(file))
            recipe.require_enough(len(recipe.distinct(gallery.identities)), str(file))
        else:
            built = Manifold.cached(KIND, key, lambda: build_default(backends, progress))
            gallery = Gallery(built, "The cached manifold")
        _opened[key] = gallery
    return _opened[key]


def build_default(backends: Backends, progress: Progress) -> Manifold:
    def building(text: str, fraction: float | None) -> None:
        progress("Building the manifold of faces, once", fraction)

    if folder := _users_folder():
        return recipe.from_folder(folder, backends, building)
    return recipe.from_sfhq(backends, building)


def _users_folder() -> Path | None:
    root = os.environ.get("PRIVKIT_MODELS")
    folder = Path(root, USERS_FOLDER).expanduser() if root else None
    return folder if folder and folder.is_dir() else None


def _key(source: Path | None, backends: Backends) -> str:
    """It changes with the pictures, and with the models that see them."""
    files = (
        [each for each in [source, *sorted(source.rglob("*"))] if each.is_file()] if source else []
    )
    stamps = [(str(each), each.stat().st_size, each.stat().st_mtime_ns) for each in files]
    embedder = backends.optional(FACE_EMBEDDER)
    models = [backends.name(FACE_FINDER), embedder and _fingerprint(embedder)]
    digest = hashlib.sha256(
        ascii([_RECIPE_VERSION, str(source), stamps, models]).encode()
    ).hexdigest()
    return f"{backends.name(FACE_EMBEDDER) if embedder else 'plain'}-{digest[:12]}"


def _fingerprint(embedder: FaceEmbedder) -> list[float]:
    """Tells other weights under the same name."""
    side = SAMPLE_FACE.box.right * 2
    pattern = (np.indices((side, side, 3)).prod(axis=0) // 97 % 256).astype(np.uint8)
    return [round(float(each), 2) for each in embedder.embed_face(pattern, SAMPLE_FACE)[:8]]
