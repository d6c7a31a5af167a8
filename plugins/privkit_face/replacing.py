"""Giving one face after another a new identity, and trying again while the old one shows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from privkit import (
    AGE_JUDGE,
    FACE_EMBEDDER,
    FACE_MESHER,
    Box,
    Face,
    FaceMesh,
    Mask,
    ModelError,
    Pixels,
    Sighting,
    Task,
)
from privkit_face.blend.lighting import blurred
from privkit_face.blend.memory import Memory
from privkit_face.blend.swapper import Blend
from privkit_face.check import DETAIL_LIMIT
from privkit_face.choosing import Chooser
from privkit_face.hands import hands_over, hides_too_much
from privkit_face.manifold.casting import Pick
from privkit_face.manifold.gallery import open_gallery
from privkit_face.options import FaceOptions
from privkit_face.places import UNCLEAR
from privkit_face.roles import BLEND, FACE_RESTORER, FACE_SWAPPER
from privkit_face.traces import detail_left

NOT_HIDDEN = "no new face hid the old one"
CHILD = "this looks like a child, and every new face is an adult's"

_CHILD_FROM = 0.5
_HAND_STAYS = "A hand in front of a face was left as it was. Check that no face shows around it."
_HAND_FADE = 0.012
# A lossy save moves each measurement a little.
_DETAIL_MARGIN = 0.05
# As a share of the way from the embedder's threshold to its sure one.
_COSINE_MARGIN = 0.25
_CONTEXT = 0.6
# The blend needs no more than this, which halves its time.
_BLEND_CONTEXT_IN_VIDEO = 0.25
_RESTORED_FADE = 0.05


class Place(NamedTuple):
    """Where a new face goes."""

    face: Face
    hands: Mask | None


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
        self._mesher = (
            backends.get(FACE_MESHER) if self._gallery.has_meshes and self._is_blended else None
        )
        self._age_judge = backends.optional(AGE_JUDGE) if options.cover_children else None
        self._chooser = Chooser(self._gallery, task, options, self._is_blended)
        self._backends, self._rng, self._notice = backends, task.rng, task.notice
        self.take = self._chooser.take

    def replace(
        self, canvas: Pixels, original: Pixels, face: Face, seen: Sighting, number: int
    ) -> str | None:
        """Swaps `face` on the canvas, or says why it cannot."""
        if self.is_a_child([(canvas, face)]):
            return CHILD
        place = self.place_for(canvas, face)
        if isinstance(place, str):
            return place
        window = window_around(face.box, canvas).slices
        before = canvas[window].copy()
        for pick in self.picks(canvas, original, place, seen, number):
            self.swap(canvas, place, pick)
            hides_detail = self.hides_detail(canvas, original, seen, place)
            if hides_detail and self.hides_identity(canvas, original, seen):
                self.take(pick)
                return None
            canvas[window] = before
        return NOT_HIDDEN

    def is_a_child(self, looks: Sequence[tuple[Pixels, Face]]) -> bool:
        judge = self._age_judge
        return bool(judge and np.mean([judge.childlike(*each) for each in looks]) > _CHILD_FROM)

    def place_for(self, canvas: Pixels, face: Face) -> Place | str:
        """Or the reason why there is none."""
        if self._mesher:
            face = replace(face, mesh=self._mesher.find_meshes(canvas, [face])[0])
            if not face.mesh:
                return UNCLEAR
        hands = hands_over(canvas, face, self._backends)
        if hands and hides_too_much(hands, face):
            return "a hand is over the eyes, or over much of the face"
        if hands:
            self._notice(_HAND_STAYS)
        return Place(face, hands)

    def picks(
        self, canvas: Pixels, original: Pixels, place: Place, seen: Sighting, number: int
    ) -> list[Pick]:
        window = window_around(place.face.box, canvas)
        crop, face = canvas[window.slices].copy(), within(place.face, window)
        return self._chooser.picks(crop, face, original, seen.face, number)

    def swap(self, canvas: Pixels, place: Place, pick: Pick, memory: Memory | None = None) -> None:
        """In a video, `memory` is that of the face's track."""
        swapper, context, face = self._swapper, _CONTEXT, place.face
        if memory and self._is_blended:
            swapper, context = Blend(memory), _BLEND_CONTEXT_IN_VIDEO
        window = window_around(face.box, canvas, context)
        before, inside = canvas[window.slices].copy(), within(face, window)
        swapped = swapper.swap(before, inside, self._gallery.identity(pick), self._rng)
        if self._restorer:
            swapped = _where_new(self._restorer.restore(swapped, inside), swapped, before, face)
        if place.hands:
            hands = blurred(
                place.hands.within(window).astype(np.float32), _HAND_FADE * face.box.width
            )
            swapped = np.asarray(cv2.blendLinear(before, swapped, hands, 1 - hands), np.uint8)
        canvas[window.slices] = swapped

    def hides_detail(
        self, canvas: Pixels, original: Pixels, seen: Sighting, place: Place, margins: float = 1
    ) -> bool:
        limit = DETAIL_LIMIT - margins * _DETAIL_MARGIN
        return not self._is_blended or detail_left(original, canvas, seen, place.hands) <= limit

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
    mesh = face.mesh and FaceMesh(face.mesh.points - np.array([*window[:2], 0], np.float32))
    return Face(face.box.moved(-window.left, -window.top), landmarks, face.score, mesh)
