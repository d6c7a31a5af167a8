"""Choices that go by a photo of someone's face. In any doubt, a face is hidden."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from privkit._checks.unrecognized import can_embed
from privkit._media.photos.read_photo import read_photo
from privkit._people.choices import Choice, Choices, spell
from privkit._people.faces import holds
from privkit._people.scene import Scene
from privkit._types.backend import Backends
from privkit._types.errors import ModelError, PrivkitError, UsageError
from privkit._types.person import Face, Person, finds_of
from privkit._types.roles import FACE_EMBEDDER, FACE_FINDER, FaceEmbedder

# Smaller faces of different people often look the same to an embedder.
_CLEAR_FROM = 48
_FRAMES_COMPARED = 9


@dataclass(frozen=True, eq=False)
class Reference:
    path: Path
    choice: Choice
    embedding: NDArray[np.float32]


@dataclass(frozen=True)
class _Match:
    reference: Reference
    cosine: float
    is_sure: bool


def read_references(like: Mapping[Path, Choice], backends: Backends) -> list[Reference]:
    return [Reference(path, choice, _embed(path, backends)) for path, choice in like.items()]


def _embed(path: Path, backends: Backends) -> NDArray[np.float32]:
    try:
        pixels = read_photo(path).seen
    except PrivkitError as error:
        raise PrivkitError(f"The reference photo {path}: {error}") from error
    finder = backends.get(FACE_FINDER)
    faces = [face for face in finder.find_faces(pixels) if face.score >= finder.sure_score]
    if len(faces) > 1:
        raise UsageError(
            f"The reference photo {path} shows {len(faces)} faces. Crop it to the one you mean."
        )
    if not faces or not _is_clear(faces[0], finder.sure_score):
        raise UsageError(
            f"The reference photo {path} shows no clear face. Give one in which the face is "
            f"turned to the camera, and at least {_CLEAR_FROM} pixels high."
        )
    try:
        embedder = backends.get(FACE_EMBEDDER)
    except ModelError as error:
        raise ModelError(f"Choosing by photo needs a face embedder. {error}") from error
    return embedder.embed_face(pixels, faces[0])


def _is_clear(face: Face, sure_score: float) -> bool:
    is_large = max(face.box.width, face.box.height) >= _CLEAR_FROM
    return can_embed(face) and is_large and face.score >= sure_score


def _faces_of(person: Person) -> list[Face]:
    return [seen.face for seen in person.sightings.values() if seen.face]


def choose_by_likeness(
    scene: Scene, references: Sequence[Reference], choices: Choices, backends: Backends
) -> tuple[Scene, set[int]]:
    """With those whom it chose for. A choice given by number, or in a plan, outranks a likeness."""
    if not references:
        return scene, set()
    embedder = backends.get(FACE_EMBEDDER)
    looks = _embeddings(scene, embedder)
    matches: dict[int, list[_Match]] = {}
    for reference in references:
        found = _matches(reference, looks, scene, embedder, backends.get(FACE_FINDER).sure_score)
        for number, match in found.items():
            matches.setdefault(number, []).append(match)
        if not found:
            scene = scene.with_notices(f"Nobody here was matched to {reference.path}.")
    for number in sorted(matches.keys() - choices.chosen):
        scene = scene.with_choice(number, *_decide(matches[number], choices))
        for body in _faceless_holders(scene.people[number], scene) - choices.chosen:
            hiding = choices.most_hiding([scene.choices[body], scene.choices[number]])
            if hiding != scene.choices[body]:
                scene = scene.with_choice(body, hiding, f"Holds the face of person {number}.")
    unseen = len(scene.people.keys() - looks.keys() - choices.chosen)
    if unseen and any(reference.choice for reference in references):
        scene = scene.with_notices(
            f"{unseen} of the people show too little of a face to be compared with a photo, "
            f"and got '{spell(choices.others)}'."
        )
    return scene, matches.keys() - choices.chosen


def _faceless_holders(matched: Person, scene: Scene) -> set[int]:
    """Any of these may be the body that goes with the face."""
    return {
        other.number
        for at, seen in matched.sightings.items()
        for other in scene.people.values()
        if (body := other.sightings.get(at))
        and not body.face
        and seen.face
        and holds(body.region, seen.face)
    }


def _embeddings(scene: Scene, embedder: FaceEmbedder) -> dict[int, NDArray[np.float32]]:
    """For each person, a row for each of some frames that show their face."""
    chosen = {number: _clearest(person) for number, person in scene.people.items()}
    rows: dict[int, list[NDArray[np.float32]]] = {}
    for frame in scene.clip:
        for number, faces in chosen.items():
            if face := faces.get(frame.index):
                rows.setdefault(number, []).append(embedder.embed_face(frame.pixels, face))
    return {number: np.stack(each) for number, each in rows.items()}


def _clearest(person: Person) -> dict[int, Face]:
    """The best face from each part of a track."""
    shown = [(at, s.face) for at, s in finds_of(person).items() if s.face and can_embed(s.face)]
    step = max(1, math.ceil(len(shown) / _FRAMES_COMPARED))
    parts = (shown[start : start + step] for start in range(0, len(shown), step))
    return dict(max(part, key=lambda each: each[1].score) for part in parts)


def _matches(
    reference: Reference,
    looks: Mapping[int, NDArray[np.float32]],
    scene: Scene,
    embedder: FaceEmbedder,
    sure_score: float,
) -> dict[int, _Match]:
    cosines = {n: float(np.median(rows @ reference.embedding)) for n, rows in looks.items()}
    cosines = {n: cosine for n, cosine in cosines.items() if cosine >= embedder.threshold}
    lead = (embedder.sure_threshold - embedder.threshold) / 2

    def is_sure(number: int) -> bool:
        """Of two who look alike in one picture, at most one is that person."""
        frames, own = scene.people[number].sightings.keys(), _faces_of(scene.people[number])
        if not any(_is_clear(face, sure_score) for face in own):
            return False
        rivals = [
            cosine
            for other, cosine in cosines.items()
            if _faces_of(scene.people[other]) != own
            and not frames.isdisjoint(scene.people[other].sightings)
        ]
        return cosines[number] >= max([embedder.sure_threshold, *(each + lead for each in rivals)])

    return {n: _Match(reference, cosine, is_sure(n)) for n, cosine in cosines.items()}


def _decide(matches: list[_Match], choices: Choices) -> tuple[Choice, str]:
    best = max(matches, key=lambda match: (match.is_sure, match.cosine))
    likeness = f"{best.reference.path} (similarity {best.cosine:.2f})"
    wanted = {match.reference.choice for match in matches}
    if best.is_sure and len(wanted) == 1:
        return best.reference.choice, f"Matched to {likeness}."
    choice = choices.most_hiding([choices.others, *sorted(wanted)])
    doubt = "also like a photo with another choice" if best.is_sure else "not surely"
    return choice, f"Like {likeness}, but {doubt}, so gets '{spell(choice)}'."
