"""A trial for each of privkit's roles. It yields what the backend does wrong on a known scene."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from privkit._testing.known_scenes import KnownScene
from privkit._types import roles
from privkit._types.clip import Frame, Pixels
from privkit._types.geometry import Box, Mask
from privkit._types.person import Face, Sighting

Complaints = Iterator[str]

_SAME_PLACE_IOU = 0.5
_COVERED_FROM = 0.8
_HINT = "Boxes are left, top, right, bottom, in the pixels of the picture that it was given."


def _offered(backend: object, *methods: str) -> list[tuple[str, Any]]:
    """The first method is optional."""
    needed = methods if hasattr(backend, methods[0]) else methods[1:]
    return [(method, getattr(backend, method)) for method in needed]


def _blank() -> Pixels:
    return Frame(np.full((24, 40, 3), 128, np.uint8)).pixels


def _missed(method: str, found: Sequence[Box], truth: Sequence[Box]) -> Complaints:
    for box in truth:
        if not any(each.iou(box) >= _SAME_PLACE_IOU for each in found):
            given = [tuple(each) for each in found]
            yield f"'{method}' misses the one at {tuple(box)}, and gives {given}. {_HINT}"


def _finder(finder: roles.PersonFinder, scene: KnownScene) -> Complaints:
    for method, find in _offered(finder, "find_in_video", "find", "sweep"):
        yield from _missed(method, [each.box for each in find(scene.pixels)], scene.bodies)
    if finder.find(_blank()):
        yield "'find' sees someone in a blank picture."


def _face_finder(finder: roles.FaceFinder, scene: KnownScene) -> Complaints:
    for method, find in _offered(finder, "find_faces_in_video", "find_faces", "sweep_faces"):
        faces = [face for face in find(scene.pixels) if face.score >= finder.sure_score]
        yield from _missed(method, [face.box for face in faces], [f.box for f in scene.faces])
        for face in faces:
            x, y = np.reshape(face.landmarks, (-1, 2)).T
            if not (len(x) == 5 and x[0] < x[1] and x[3] < x[4] and y[0] < y[2] < y[3]):
                yield f"'{method}' must give eyes, nose and mouth corners, each pair from the left."
    if finder.find_faces(_blank()):
        yield "'find_faces' sees a face in a blank picture."


def _segmenter(segmenter: roles.PersonSegmenter, scene: KnownScene) -> Complaints:
    outlines = {"segment": segmenter.segment(scene.pixels, scene.bodies)}
    if hasattr(segmenter, "segment_frames"):
        frames = [(scene.pixels, scene.bodies), (scene.pixels, [])]
        outlines["segment_frames"], _ = segmenter.segment_frames(frames, exact=False)
    for method, masks in outlines.items():
        for mask, body, face in zip(masks, scene.bodies, scene.faces, strict=True):
            trunk = body.grown(-body.width * 3 // 8)._replace(top=face.box.bottom)
            for part, box in {"face": face.box, "trunk": trunk}.items():
                if (share := mask.within(box).mean()) < _COVERED_FROM:
                    yield f"'{method}' covers only {share:.0%} of a person's {part}."


def _landmarker(landmarker: roles.Landmarker, scene: KnownScene) -> Complaints:
    found = landmarker.find_landmarks(scene.pixels, scene.bodies)
    for joints, face in zip(found, scene.faces, strict=True):
        near = face.box.grown(face.box.width // 2)
        x, y, _ = joints.points[0] if joints else (-1, -1, 0)
        if not (near.left <= x <= near.right and near.top <= y <= near.bottom):
            yield f"'find_landmarks' puts no nose, which is joint 0, in {tuple(face.box)}."
    landmarker.find_landmarks(_blank(), [Box(0, 0, 40, 24)])


def _face_mesher(mesher: roles.FaceMesher, scene: KnownScene) -> Complaints:
    for mesh, face in zip(mesher.find_meshes(scene.pixels, scene.faces), scene.faces, strict=True):
        if scene.is_drawn and not mesh:
            continue
        corners = mesh.points[[61, 291], :2] if mesh else np.inf
        if np.abs(corners - np.array(face.landmarks[3:])).max() > face.box.width / 6:
            yield f"'find_meshes' misplaces points 61 and 291, the mouth's, in {tuple(face.box)}."
    mesher.find_meshes(_blank(), [Face(Box(0, 0, 40, 24))])


def _hand_finder(finder: roles.HandFinder, scene: KnownScene) -> Complaints:
    if finder.find_hands(scene.pixels, [face.box for face in scene.faces]):
        yield "'find_hands' takes a bare face for a hand."
    finder.find_hands(_blank(), [Box(-20, -20, 40, 24)])


def _detector(detector: roles.Detector, scene: KnownScene) -> Complaints:
    import torch

    image = (torch.tensor(scene.pixels).permute(2, 0, 1)[None] / 255).requires_grad_()
    logits, boxes = detector.candidates(image, 0.5)
    if logits.requires_grad:
        logits.max().backward()  # type: ignore[no-untyped-call,unused-ignore]
    if image.grad is None or not (image.grad.isfinite().all() and image.grad.any()):
        yield "'candidates' gives no gradient for the image."
    corners = boxes.detach()[logits.argmax()] * torch.tensor(image.shape[:1:-1] * 2)
    finds = detector.detect(scene.pixels, detector.threshold)
    best = max(finds, key=lambda find: find.score, default=Sighting(Box(0, 0, 0, 0)))
    for method, box in {"candidates": Box.around(*corners.tolist()), "detect": best.box}.items():
        if not any(box.share_inside(body) >= _SAME_PLACE_IOU for body in scene.bodies):
            yield f"the best box of '{method}' lies on nobody. {_HINT}"


def _likeness(embed: Callable[[Pixels], Any], threshold: float, pixels: Pixels) -> Complaints:
    own = embed(pixels)
    if own @ embed((pixels * 0.9).astype(np.uint8)) <= threshold:
        yield "a slightly darker copy does not reach its threshold, so it would pass any output."
    if own @ embed(np.full_like(pixels, 128)) > threshold:
        yield "a blank picture passes its threshold, so it would withhold every output."


def _embedder(embedder: roles.Embedder, scene: KnownScene) -> Complaints:
    body = scene.bodies[0]
    inside = Mask.filled(body.grown(-body.width // 4)).within(body)
    crop = scene.pixels[body.slices]
    return _likeness(lambda pixels: embedder.embed(pixels, inside), embedder.threshold, crop)


def _face_embedder(embedder: roles.FaceEmbedder, scene: KnownScene) -> Complaints:
    face, threshold = scene.faces[1], embedder.threshold
    yield from _likeness(lambda pixels: embedder.embed_face(pixels, face), threshold, scene.pixels)
    if embedder.sure_threshold < threshold:
        yield "its 'sure_threshold' is below its 'threshold'."


def _inpainter(inpainter: roles.Inpainter, scene: KnownScene) -> Complaints:
    side = min(inpainter.side, 64)
    hole = Mask.filled(Box(side // 4, side // 4, side // 2, side // 2))
    unknown = hole.within(Box(0, 0, side, side - 7))
    known = scene.pixels[: side - 7, :side] * ~unknown[..., None]
    steps: list[float] = []
    first, second = (
        inpainter.inpaint(known.copy(), unknown.copy(), 0, steps.append)[unknown] for _ in range(2)
    )
    if not first.any():
        yield "'inpaint' leaves the hole black."
    if not np.array_equal(first, second):
        yield "'inpaint' does not repeat for a seed."
    if not all(0 <= step <= 1 for step in steps):
        yield "'inpaint' reports progress that is not from 0 to 1."


def _aligner(aligner: roles.SilhouetteAligner, scene: KnownScene) -> Complaints:
    whole = Frame(scene.pixels).box
    first, second = (aligner.align(Mask.filled(body).within(whole)) for body in scene.bodies)
    if first.shape != second.shape:
        yield "'align' gives pictures of different sizes."
    if first.max() != 255:
        yield "'align' does not draw the body as 255."


TRIALS: dict[str, Callable[[Any, KnownScene], Complaints]] = {
    roles.PERSON_FINDER.name: _finder,
    roles.FACE_FINDER.name: _face_finder,
    roles.PERSON_SEGMENTER.name: _segmenter,
    roles.LANDMARKER.name: _landmarker,
    roles.FACE_MESHER.name: _face_mesher,
    roles.HAND_FINDER.name: _hand_finder,
    roles.DETECTOR.name: _detector,
    roles.BODY_EMBEDDER.name: _embedder,
    roles.FACE_EMBEDDER.name: _face_embedder,
    roles.INPAINTER.name: _inpainter,
    roles.SILHOUETTE_ALIGNER.name: _aligner,
}
