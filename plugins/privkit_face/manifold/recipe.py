"""Making a manifold of faces from pictures of people who do not exist."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from privkit import (
    FACE_EMBEDDER,
    FACE_FINDER,
    FACE_MESHER,
    Backends,
    Box,
    Face,
    FaceFinder,
    Manifold,
    ModelError,
    Pixels,
    PrivkitError,
    Progress,
    read_photos,
)
from privkit_face.alignment import ARCFACE, ARCFACE_SIDE, arcface_crop, similarity, warp
from privkit_face.manifold.sfhq import FACE_SHEETS, SHEETS
from privkit_face.manifold.vectors import describers_from
from privkit_face.roles import Identity

KIND = "faces"
FEWEST_FACES = 50
SIDE = 208
_SMALLEST_FACE = 64
_MESH_POINTS = 468
_SAME_PICTURE = 0.8


def from_folder(folder: Path, backends: Backends, progress: Progress) -> Manifold:
    """Each picture gives its largest face."""
    photos, finder = read_photos(folder, progress), backends.get(FACE_FINDER)
    found = (
        (pixels, max(faces, key=lambda face: face.box.area))
        for _, pixels in photos
        if (faces := _clear_faces(pixels, finder))
    )
    return _build(found, backends, f"the folder {folder.resolve().name}")


def from_sfhq(backends: Backends, progress: Progress) -> Manifold:
    finder = backends.get(FACE_FINDER)
    try:
        folder = backends.get(FACE_SHEETS)
    except ModelError as error:
        raise ModelError(
            f"{error} A folder of generated faces named synthetic-faces, beside that one, "
            "will do as well. 'privkit face redact' needs neither."
        ) from error
    sheets = {sheet.name: sheet for sheet in SHEETS}

    def found() -> Iterator[tuple[Pixels, Face]]:
        for path, pixels in read_photos(folder, progress):
            if sheet := sheets.get(path.name):
                yield from ((pixels, face) for face in sheet.adults(_clear_faces(pixels, finder)))

    return _build(found(), backends, "SFHQ")


def _clear_faces(pixels: Pixels, finder: FaceFinder) -> list[Face]:
    faces = finder.find_faces(pixels)
    return [f for f in faces if f.score >= finder.sure_score and f.box.height >= _SMALLEST_FACE]


def _build(found: Iterable[tuple[Pixels, Face]], backends: Backends, source: str) -> Manifold:
    embedder = backends.optional(FACE_EMBEDDER)
    everyone = [_cut_out(pixels, face) for pixels, face in found]
    kept = distinct(everyone)
    arrays = {}
    if embedder and kept:
        vectors = np.stack([embedder.embed_face(each.pixels, each.face) for each in kept])
        rows = _first_of_each(vectors @ vectors.T >= embedder.sure_threshold)
        kept, arrays["embeddings"] = [kept[row] for row in rows], vectors[rows]
    require_enough(len(kept), source)
    arrays["pictures"] = np.stack([each.pixels for each in kept])
    arrays["landmarks"] = np.array([each.face.landmarks for each in kept], np.float32)
    manifold = Manifold(
        kind=KIND,
        embedder=backends.name(FACE_EMBEDDER) if embedder else None,
        entries=[{}] * len(kept),
        arrays=arrays,
        source=source,
    )
    return completed(manifold, backends)


def completed(manifold: Manifold, backends: Backends) -> Manifold:
    """With each face's mesh and vector. A file from other models, or an older one, lacks them."""
    arrays = dict(manifold.arrays)
    faces = list(map(as_identity, arrays["pictures"], arrays["landmarks"]))
    if meshes_name(backends) not in arrays and (mesher := backends.optional(FACE_MESHER)):
        meshes = (mesher.find_meshes(each.pixels, [each.face])[0] for each in faces)
        points = [mesh.points if mesh else np.zeros((_MESH_POINTS, 3)) for mesh in meshes]
        arrays[meshes_name(backends)] = np.array(points, np.float32)
    for name, describe in describers_from(backends).items():
        if name not in arrays and name != "embeddings":
            arrays[name] = np.array([describe(each.pixels, each.face) for each in faces])
    return replace(manifold, arrays=arrays)


def meshes_name(backends: Backends) -> str:
    return f"meshes-{backends.name(FACE_MESHER)}"


def require_enough(count: int, source: str) -> None:
    if count < FEWEST_FACES:
        raise PrivkitError(
            f"A manifold needs {FEWEST_FACES} different faces, so that nobody can choose whose "
            f"face someone gets. There are {count} in {source}. Add generated portraits whose "
            f"faces are at least {_SMALLEST_FACE} pixels high."
        )


def as_identity(picture: Pixels, landmarks: np.ndarray) -> Identity:
    height, width = picture.shape[:2]
    box = Box.around(0.15 * width, 0.1 * height, 0.85 * width, height)
    return Identity(picture, Face(box, tuple(map(tuple, landmarks.tolist()))))


def _cut_out(pixels: Pixels, face: Face) -> Identity:
    # Moved up a little, since the template cuts off the chin.
    matrix = similarity(face.landmarks, (ARCFACE - (0, 8)) * SIDE / ARCFACE_SIDE)
    landmarks = np.array(face.landmarks) @ matrix[:, :2].T + matrix[:, 2]
    return as_identity(warp(pixels, matrix, SIDE), landmarks)


def distinct(identities: list[Identity]) -> list[Identity]:
    """Without copies of one picture, be they mirrored, resized or retouched."""
    if not identities:
        return []
    crops = [arcface_crop(each.pixels, each.face).mean(axis=2) for each in identities]
    edges = [cv2.GaussianBlur(c, (0, 0), 1.5) - cv2.GaussianBlur(c, (0, 0), 4) for c in crops]
    grids = np.stack(edges)[:, 10:102:2, 11:101]
    own, mirrored = (each.reshape(len(grids), -1) for each in (grids, grids[..., ::-1]))
    lengths = np.linalg.norm(own, axis=1) + 1e-6
    likeness = np.maximum(own @ own.T, own @ mirrored.T) / np.outer(lengths, lengths)
    return [identities[row] for row in _first_of_each(likeness >= _SAME_PICTURE)]


def _first_of_each(is_same: np.ndarray) -> list[int]:
    rows: list[int] = []
    for row in range(len(is_same)):
        if not is_same[row, rows].any():
            rows.append(row)
    return rows
