"""A manifold of faces, opened for drawing identities from."""

import hashlib
from functools import cached_property
from pathlib import Path

import numpy as np

from privkit import (
    FACE_EMBEDDER,
    FACE_FINDER,
    FACE_MESHER,
    SAMPLE_FACE,
    Backends,
    FaceEmbedder,
    FaceMesh,
    Manifold,
    PrivkitError,
    Progress,
)
from privkit_face.blend.matching import Traits, traits_of
from privkit_face.manifold import recipe
from privkit_face.manifold.casting import Pick
from privkit_face.manifold.own_folder import users_folder
from privkit_face.manifold.recipe import KIND
from privkit_face.manifold.vectors import describers_from
from privkit_face.roles import Identity

_RECIPE_VERSION = 2


class Gallery:
    def __init__(self, manifold: Manifold, name: str, backends: Backends) -> None:
        pictures, landmarks = (manifold.arrays.get(each) for each in ("pictures", "landmarks"))
        if (
            pictures is None
            or landmarks is None
            or pictures.dtype != np.uint8
            or (pictures.shape[3:], landmarks.shape[1:]) != ((3,), (5, 2))
        ):
            raise PrivkitError(f"{name} holds no pictures of faces. Build it again.")
        self.manifold = manifold = recipe.completed(manifold, backends)
        self.identities = list(map(recipe.as_identity, pictures, landmarks))
        meshes = manifold.arrays.get(recipe.meshes_name(backends), np.zeros(1))
        self.has_meshes = bool(meshes.any() and backends.optional(FACE_MESHER))
        self._mesher = backends.get(FACE_MESHER) if self.has_meshes else None
        self._mirrored: dict[int, Identity] = {}
        for row, points in enumerate(meshes if self.has_meshes else ()):
            self.identities[row] = self.identities[row].with_mesh(
                FaceMesh(points) if points.any() else None
            )

    @cached_property
    def traits(self) -> list[Traits]:
        return [traits_of(each.pixels, each.face) for each in self.identities]

    def identity(self, pick: Pick) -> Identity:
        index, is_mirrored = pick
        identity = self.identities[index]
        if not is_mirrored:
            return identity
        if index not in self._mirrored:
            landmarks = np.array(identity.face.landmarks)[[1, 0, 2, 4, 3]]
            landmarks[:, 0] = identity.pixels.shape[1] - 1 - landmarks[:, 0]
            self._mirrored[index] = recipe.as_identity(identity.pixels[:, ::-1].copy(), landmarks)
            if self._mesher:
                other = self._mirrored[index]
                (mesh,) = self._mesher.find_meshes(other.pixels, [other.face])
                self._mirrored[index] = other.with_mesh(mesh) if mesh else identity
        return self._mirrored[index]


# The last one opened, so that a batch opens it once.
_opened: dict[str, Gallery] = {}


def open_gallery(file: Path | None, backends: Backends, progress: Progress) -> Gallery:
    key = _key(file or users_folder(), backends)
    if key not in _opened:
        _opened.clear()
        if file:
            gallery = Gallery(Manifold.load(file, KIND), str(file), backends)
            recipe.require_enough(len(recipe.distinct(gallery.identities)), str(file))
        else:
            built = Manifold.cached(KIND, key, lambda: build_default(backends, progress))
            gallery = Gallery(built, "The cached manifold", backends)
        _opened[key] = gallery
    return _opened[key]


def build_default(backends: Backends, progress: Progress) -> Manifold:
    def building(text: str, fraction: float | None) -> None:
        progress("Building the manifold of faces, once", fraction)

    if folder := users_folder():
        return recipe.from_folder(folder, backends, building)
    return recipe.from_sfhq(backends, building)


def _key(source: Path | None, backends: Backends) -> str:
    """It changes with the pictures, and with the models that see them."""
    files = (
        [each for each in [source, *sorted(source.rglob("*"))] if each.is_file()] if source else []
    )
    stamps = [(str(each), each.stat().st_size, each.stat().st_mtime_ns) for each in files]
    embedder = backends.optional(FACE_EMBEDDER)
    models: list[object] = [backends.name(FACE_FINDER), embedder and _fingerprint(embedder)]
    models += [backends.optional(FACE_MESHER) and backends.name(FACE_MESHER)]
    models += list(describers_from(backends))
    digest = hashlib.sha256(
        ascii([_RECIPE_VERSION, str(source), stamps, models]).encode()
    ).hexdigest()
    return f"{backends.name(FACE_EMBEDDER) if embedder else 'plain'}-{digest[:12]}"


def _fingerprint(embedder: FaceEmbedder) -> list[float]:
    """Tells other weights under the same name."""
    side = SAMPLE_FACE.box.right * 2
    pattern = (np.indices((side, side, 3)).prod(axis=0) // 97 % 256).astype(np.uint8)
    return [round(float(each), 2) for each in embedder.embed_face(pattern, SAMPLE_FACE)[:8]]
