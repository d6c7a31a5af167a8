"""Giving one face after another a new identity, and trying again while the old one shows."""

from dataclasses import replace
from itertools import islice

import cv2
import numpy as np

from privkit import FACE_EMBEDDER, Box, Face, ModelError, Pixels, Sighting, Task
from privkit_face.blend.memory import Memory
from privkit_face.blend.swapper import Blend
from privkit_face.check import DETAIL_LIMIT
from privkit_face.manifold.gallery import Pick, in_order_of_trial, open_gallery
from privkit_face.options import FaceOptions
from privkit_face.roles import BLEND, FACE_RESTORER, FACE_SWAPPER
from privkit_face.traces import detail_left

NOT_HIDDEN = "no new face hid the old one"

_TRIES = 5
# A lossy save moves each measurement a little.
_DETAIL_MARGIN = 0.05
# As a share of the way from the embedder's threshold to its sure one.
_COSINE_MARGIN = 0.25
_CONTEXT = 0.6
# The blend needs no more than this, which halves its time.
_BLEND_CONTEXT_IN_VIDEO = 0.25
_RESTORED_FADE = 0.05


class Replacer:
    """Serves one clip."""

    def __init__(self, task: Task, options: FaceOptions) -> None:
        backends = task.backends
        self._is_blended = backends.name(FACE_SWAPPER) == BLEND
        self._swapper = backends.get(FACE_SWAPPER)
        self._embedder_name = backends.name(FACE_EMBEDDER)
        try:
            self._embedder = (backends.optional if self._is_blended else backends.get)(
                FACE_EMBEDDER
            )
        except ModelError as error:
            why = "" if self._is_blended else "This swapper needs the recognition check. "
            raise ModelError(f"{why}{error}") from error
        self._restorer = backends.get(FACE_RESTORER) if self._swapper.needs_restoring else None
        self._gallery = open_gallery(options.manifold, backends, task.progress)
        if self._embedder:
            self._gallery.manifold.require_embedder(self._embedder_name)
        self._sphere, self._rng = options.sphere, task.rng
        self._taken: set[int] = set()

    def replace(self, canvas: Pixels, original: Pixels, face: Face, seen: Sighting) -> bool:
        """Swaps `face` on the canvas, unless no identity hides the original's `seen`."""
        window = window_around(face.box, canvas).slices
        before = canvas[window].copy()
        for pick in self.picks(canvas, original, face, seen):
            self.swap(canvas, face, pick)
            if self.hides_detail(canvas, original, seen) and self.hides_identity(
                canvas, original, seen
            ):
                self.take(pick)
                return True
            canvas[window] = before
        return False

    def picks(self, canvas: Pixels, original: Pixels, face: Face, seen: Sighting) -> list[Pick]:
        """The identities to try, in order."""
        gallery, manifold = self._gallery, self._gallery.manifold
        window = window_around(face.box, canvas)
        crop = canvas[window.slices].copy()
        picks = (
            gallery.fitting(crop, within(face, window)) if self._is_blended else gallery.everyone()
        )
        picks = [pick for pick in picks if pick[0] not in self._taken] or picks
        distances = None
        if self._embedder and seen.face and seen.face.landmarks:
            own = self._embedder.embed_face(original, seen.face)
            distances = manifold.distances(own, self._embedder_name)

        def between(index: int) -> np.ndarray:
            return manifold.distances(manifold.arrays["embeddings"][index], self._embedder_name)

        return list(
            islice(in_order_of_trial(picks, distances, between, self._sphere, self._rng), _TRIES)
        )

    def take(self, pick: Pick) -> None:
        """Nobody else gets this identity, while others are left."""
        self._taken.add(pick[0])

    def swap(self, canvas: Pixels, face: Face, pick: Pick, memory: Memory | None = None) -> None:
        """In a video, `memory` is that of the face's track."""
        swapper, context = self._swapper, _CONTEXT
        if memory and self._is_blended:
            swapper, context = Blend(memory), _BLEND_CONTEXT_IN_VIDEO
        window = window_around(face.box, canvas, context)
        before, inside = canvas[window.slices].copy(), within(face, window)
        swapped = swapper.swap(before, inside, self._gallery.identity(pick), self._rng)
        if self._restorer:
            swapped = _where_new(self._restorer.restore(swapped, inside), swapped, before, face)
        canvas[window.slices] = swapped

    def hides_detail(
        self, canvas: Pixels, original: Pixels, seen: Sighting, margins: float = 1
    ) -> bool:
        limit = DETAIL_LIMIT - margins * _DETAIL_MARGIN
        return not self._is_blended or detail_left(original, canvas, seen) <= limit

    def hides_identity(
        self, canvas: Pixels, original: Pixels, seen: Sighting, margins: float = 1
    ) -> bool:
        if not ((embedder := self._embedder) and seen.face and seen.face.landmarks):
            return True
        old, new = (embedder.embed_face(each, seen.face) for each in (original, canvas))
        margin = margins * _COSINE_MARGIN * (embedder.sure_threshold - embedder.threshold)
        return bool(old @ new <= embedder.threshold - margin)


def window_around(face: Box, pixels: Pixels, context: float = _CONTEXT) -> Box:
    """What a swapper gets to see, and may change."""
    window = face.grown(round(context * max(face.width, face.height)))
    return window.intersection(Box(0, 0, pixels.shape[1], pixels.shape[0]))


def _where_new(restored: Pixels, swapped: Pixels, before: Pixels, face: Face) -> Pixels:
    """A restorer also redraws hair and neighbours. It fades in within the swapped pixels."""
    is_new = (swapped != before).any(axis=2).astype(np.float32)
    nearby = cv2.GaussianBlur(is_new, (0, 0), _RESTORED_FADE * face.box.width)
    weight = (is_new * np.clip(3 * nearby - 1.5, 0, 1))[..., None]
    return np.asarray((weight * restored + (1 - weight) * swapped).round(), np.uint8)


def within(face: Face, window: Box) -> Face:
    landmarks = tuple((x - window.left, y - window.top) for x, y in face.landmarks)
    return replace(face, box=face.box.moved(-window.left, -window.top), landmarks=landmarks)
