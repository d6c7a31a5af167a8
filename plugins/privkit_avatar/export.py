"""People's keypoints as COCO's JSON and as a table."""

import csv
import io
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from privkit import Box, Progress, Survey
from privkit_avatar import joints as j
from privkit_avatar.motion.reading import Reading, reading_of
from privkit_avatar.motion.trust import doubt_about
from privkit_avatar.vectors import Floats

WARNING = "Not protected: the way that someone moves, walks or signs can identify them."

_PAIRS = {
    **{"eye": j.EYES, "ear": j.EARS, "shoulder": j.SHOULDERS, "elbow": j.ELBOWS},
    **{"wrist": j.WRISTS, "hip": j.HIPS, "knee": j.KNEES, "ankle": j.ANKLES},
}
_COCO = {"nose": j.NOSE} | {
    f"{side}_{name}": joint
    for name, pair in _PAIRS.items()
    for side, joint in zip(("left", "right"), pair, strict=True)
}
_ON_THE_FACE = 5
# COCO counts joints from 1 here.
_SKELETON = [
    *([16, 14], [14, 12], [17, 15], [15, 13], [12, 13], [6, 12]),
    *([7, 13], [6, 7], [6, 8], [7, 9], [8, 10], [9, 11]),
]
_SMALLEST = 16


class Entry(NamedTuple):
    frame: int
    seconds: float
    person: int
    box: Box
    parts: dict[str, Floats]
    """Rows of x, y and a confidence, for the body and whatever else was read."""


def entries_of(survey: Survey, progress: Progress, *, faces: bool) -> Iterator[Entry]:
    """Only poses that fit their person, as for a stand-in."""
    for frame in survey.clip:
        progress("Reading poses", frame.index / len(survey.clip))
        for person in survey.people:
            seen = person.sightings.get(frame.index)
            if not seen or doubt_about(seen, _SMALLEST):
                continue
            if reading := reading_of(frame.pixels, seen, survey.backends, faces=faces):
                parts = _parts(reading, faces=faces)
                yield Entry(frame.index, frame.time, person.number, seen.box, parts)


def _parts(reading: Reading, *, faces: bool) -> dict[str, Floats]:
    body = np.column_stack([reading.body.points[:, :2], reading.body.visibility])
    parts = {"body": body[list(_COCO.values())].astype(float)}
    if not faces:
        parts["body"][:_ON_THE_FACE] = 0
    names = ("lefthand", "righthand", "face")
    for name, part in zip(names, (*reading.hands, reading.mesh), strict=True):
        if part:
            parts[name] = np.c_[part.points[:, :2], np.full(len(part.points), part.score)]
    return parts


def as_coco(entries: list[Entry], survey: Survey, name: str) -> bytes:
    clip = survey.clip
    size = {"width": clip.width, "height": clip.height}
    document = {
        "info": {"description": WARNING, "format": "privkit-poses", "version": "1"},
        "categories": [{"id": 1, "name": "person", "keypoints": [*_COCO], "skeleton": _SKELETON}],
        "images": [
            {"id": at + 1, "file_name": name, "frame": at, "seconds": round(time, 3), **size}
            for at, time in enumerate(clip.times)
        ],
        "annotations": [_annotation(at + 1, entry) for at, entry in enumerate(entries)],
    }
    return json.dumps(document).encode()


def _annotation(identifier: int, entry: Entry) -> dict[str, Any]:
    def flat(rows: Floats) -> list[float]:
        """COCO's third number is 2 for a point in view, 1 for a hidden one, and 0 for none."""
        grades = (rows[:, 2] > 0) * (1 + (rows[:, 2] > 0.5))
        triples = zip(rows.round(1).tolist(), grades.tolist(), strict=True)
        return [n for (x, y, _), grade in triples for n in ((x, y, grade) if grade else (0, 0, 0))]

    box, body = entry.box, entry.parts["body"]
    return {
        **{"id": identifier, "image_id": entry.frame + 1, "category_id": 1, "iscrowd": 0},
        "track_id": entry.person,
        "bbox": [box.left, box.top, box.width, box.height],
        "area": box.area,
        "keypoints": flat(body),
        "num_keypoints": int(np.count_nonzero(body[:, 2])),
        **{f"{name}_kpts": flat(rows) for name, rows in entry.parts.items() if name != "body"},
    }


def as_csv(entries: list[Entry]) -> bytes:
    file = io.StringIO()
    table = csv.writer(file)
    table.writerow(["frame", "seconds", "person", "part", "point", "x", "y", "confidence"])
    for entry in entries:
        start = entry.frame, round(entry.seconds, 3), entry.person
        for part, rows in entry.parts.items():
            names = _COCO if part == "body" else range(len(rows))
            table.writerows(
                [*start, part, name, round(x, 1), round(y, 1), round(confidence, 3)]
                for name, (x, y, confidence) in zip(names, rows.tolist(), strict=True)
                if confidence
            )
    return file.getvalue().encode()
