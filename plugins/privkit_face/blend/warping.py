"""A synthetic face's picture, bent triangle by triangle onto another shape."""

import cv2
import numpy as np
from scipy.spatial import Delaunay

from privkit import FaceMesh, Pixels
from privkit_face.blend import features as f
from privkit_face.head import Floats

SUBPIXEL = 4


def warped(pixels: Pixels, mesh: FaceMesh, places: Floats, behind: Floats) -> Floats:
    """`behind`, with each of the mesh's points moved to its row of `places`."""
    opened = mesh.frontal[:, :2]
    opened[f.LOWER_LIP, 1] += 0.02
    triangles = Delaunay(opened).simplices
    triangles = triangles[np.argsort(-places[triangles, 2].mean(axis=1))]
    owners = np.full(behind.shape[:2], -1, np.int32)
    for index, corners in enumerate(fixed(places[triangles, :2])):
        cv2.fillConvexPoly(owners, corners, (index,), shift=SUBPIXEL)

    corners = np.concatenate([places[triangles, :2], np.ones((len(triangles), 3, 1))], axis=2)
    matrices = np.linalg.pinv(corners) @ mesh.points[triangles, :2]
    rows, columns = np.nonzero(owners >= 0)
    own = triangles[owners[rows, columns]]
    sources = np.einsum(
        "nk,nkj->nj", np.c_[columns, rows, 0 * rows + 1], matrices[owners[rows, columns]]
    )
    # A pixel at the edge of a sliver would reach far beyond it.
    sources = sources.clip(mesh.points[own, :2].min(1) - 0.5, mesh.points[own, :2].max(1) + 0.5)
    source_map = np.zeros((*owners.shape, 2), np.float32)
    source_map[rows, columns] = sources
    colours = cv2.remap(pixels, source_map, None, cv2.INTER_CUBIC, None, cv2.BORDER_REFLECT)
    return np.asarray(np.where(owners[..., None] >= 0, colours, behind), np.float32)


def fixed(points: Floats) -> Floats:
    return np.asarray(points * 2**SUBPIXEL).round().astype(np.int32)
