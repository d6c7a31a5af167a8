"""The contracts of the roles that say where people are."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

from privkit._types.clip import Pixels
from privkit._types.contracts import places
from privkit._types.contracts.values import ContractError, expect_floats, expect_list, expect_number
from privkit._types.geometry import Box, Mask
from privkit._types.person import Face, FaceMesh, Hand, Landmarks, Sighting

Method: TypeAlias = Callable[..., Any]
Find = TypeVar("Find", Sighting, Face)

# Some candidates reach far past the picture, but most of them do not.
_LARGEST_USUAL_FRACTION = 2


def _find(find: Method, pixels: Pixels) -> list[Sighting]:
    return _sightings(find(pixels), places.bounds_of(pixels))


def _find_turned(find: Method, pixels: Pixels, known: Sequence[Sighting]) -> list[Sighting]:
    return _sightings(find(pixels, list(known)), places.bounds_of(pixels))


def _detect(detect: Method, pixels: Pixels, threshold: float) -> list[Sighting]:
    return _sightings(detect(pixels, threshold), places.bounds_of(pixels))


def _find_faces(find: Method, pixels: Pixels) -> list[Face]:
    placed = _placed(expect_list(find(pixels), Face), places.bounds_of(pixels))
    return [_face(*each) for each in placed]


def _placed(finds: list[Find], bounds: Box) -> list[tuple[Find, Box]]:
    placed = [(find, box) for find in finds if (box := places.box_inside(find.box, bounds))]
    # Fractions that were rounded down. A model's spare slots are zeros too, but have no score.
    if not placed and any(not any(find.box) and find.score > 0 for find in finds):
        raise places.fractions_error((0, 0, 0, 0))
    return placed


def _sightings(found: object, bounds: Box) -> list[Sighting]:
    return [_sighting(*each, bounds) for each in _placed(expect_list(found, Sighting), bounds)]


def _sighting(seen: Sighting, box: Box, bounds: Box) -> Sighting:
    # No check judges an assumed place.
    if seen.basis not in ("found", "followed"):
        raise ContractError("sightings whose basis is 'found'", repr(seen.basis))
    faces = _placed(expect_list([] if seen.face is None else [seen.face], Face), bounds)
    return replace(
        seen,
        box=box,
        score=expect_number(seen.score, "a score"),
        mask=None if seen.mask is None else places.mask_for(seen.mask, box, bounds),
        face=_face(*faces[0]) if faces else None,
        carried=tuple(filter(None, (places.box_inside(thing, bounds) for thing in seen.carried))),
        landmarks=None if seen.landmarks is None else places.body_joints(seen.landmarks, box),
    )


def _face(face: Face, box: Box) -> Face:
    points = places.face_points(face.landmarks, Box.around(*places.corners_of(face.box)))
    return replace(face, box=box, landmarks=points, score=expect_number(face.score, "a score"))


def _segment(segment: Method, pixels: Pixels, boxes: Sequence[Box]) -> list[Mask]:
    return _masks(segment(pixels, list(boxes)), boxes, places.bounds_of(pixels))


def _segment_frames(
    segment: Method, frames: Iterable[tuple[Pixels, Sequence[Box]]], *, exact: bool
) -> Iterator[list[Mask]]:
    """A backend may read far ahead, so only the boxes of its frames are held, not their pixels."""
    waiting: deque[tuple[Sequence[Box], Box]] = deque()

    def prompts() -> Iterator[tuple[Pixels, list[Box]]]:
        for pixels, boxes in frames:
            waiting.append((boxes, places.bounds_of(pixels)))
            yield pixels, list(boxes)

    unread = prompts()
    for masks in segment(unread, exact=exact):
        if not waiting:
            raise ContractError("one list of masks for each frame", "more")
        yield _masks(masks, *waiting.popleft())
    if waiting or any(True for _ in unread):
        raise ContractError("one list of masks for each frame", "fewer")


def _masks(found: object, boxes: Sequence[Box], bounds: Box) -> list[Mask]:
    masks = expect_list(found, Mask, count=len(boxes))
    return [places.mask_for(mask, box, bounds) for mask, box in zip(masks, boxes, strict=True)]


def _find_landmarks(find: Method, pixels: Pixels, boxes: Sequence[Box]) -> list[Landmarks | None]:
    found = expect_list(find(pixels, list(boxes)), Landmarks, count=len(boxes), or_none=True)
    return [each and places.body_joints(each, box) for each, box in zip(found, boxes, strict=True)]


def _find_meshes(find: Method, pixels: Pixels, faces: Sequence[Face]) -> list[FaceMesh | None]:
    found = expect_list(find(pixels, list(faces)), FaceMesh, count=len(faces), or_none=True)
    return [each and places.face_mesh(each, f.box) for each, f in zip(found, faces, strict=True)]


def _find_hands(find: Method, pixels: Pixels, near: Sequence[Box]) -> list[Hand]:
    return [places.hand(each, near) for each in expect_list(find(pixels, list(near)), Hand)]


def _candidates(candidates: Method, image: Any, zoom: float) -> tuple[Any, Any]:
    logits, boxes = candidates(image, zoom)
    expect_floats(boxes, "boxes", (None, 4))
    # Minus infinity is a fair logit for a box that is ruled out.
    expect_floats(logits.detach().clamp(min=-1e30), "logits", (len(boxes),))
    if len(boxes) and float(boxes.detach().abs().median()) > _LARGEST_USUAL_FRACTION:
        raise ContractError("boxes as fractions of the picture", "some that look like pixels")
    return logits, boxes


def _threads(count: object) -> int:
    return int(expect_number(count, "a number of threads", 1, 64))


FINDER_CONTRACT: dict[str, Method] = {
    **dict.fromkeys(("find", "find_in_video", "sweep"), _find),
    "find_turned": _find_turned,
    "video_interval": lambda seconds: expect_number(seconds, "seconds", 0, 60),
    "video_threads": _threads,
}
FACE_FINDER_CONTRACT: dict[str, Method] = {
    "video_threads": _threads,
    "sure_score": lambda score: expect_number(score, "a score"),
    "find_faces": _find_faces,
    "find_faces_in_video": _find_faces,
    "glance_at_faces": _find_faces,
    "sweep_faces": _find_faces,
}
SEGMENTER_CONTRACT: dict[str, Method] = {"segment": _segment, "segment_frames": _segment_frames}
LANDMARKER_CONTRACT = {"find_landmarks": _find_landmarks}
FACE_MESHER_CONTRACT = {"find_meshes": _find_meshes}
HAND_FINDER_CONTRACT = {"find_hands": _find_hands}
DETECTOR_CONTRACT: dict[str, Method] = {
    "threshold": lambda score: expect_number(score, "a score", 0, 1),
    "detect": _detect,
    "candidates": _candidates,
}
