"""Whom `--except-like` keeps on LFW: each person's first usable photo against every other photo."""

import hashlib
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import privkit
from benchmarks.common import Record, load, print_columns, recorded, share
from benchmarks.faces import folder, halves, lfw_people, photos_of
from privkit import FACE_EMBEDDER, FACE_FINDER, Face, Pixels
from privkit.testing import installed


class Remembering:
    """The real finder and embedder, run once for each photo and not once for each trial."""

    def __init__(self, embedder: str) -> None:
        backends = privkit.load_backends(use={FACE_EMBEDDER.name: embedder})
        self._finder, self._embedder = backends.get(FACE_FINDER), backends.get(FACE_EMBEDDER)
        self.sure_score = self._finder.sure_score
        self.threshold, self.sure_threshold = (
            self._embedder.threshold,
            self._embedder.sure_threshold,
        )
        self._known: dict[object, Any] = {}

    def find_faces(self, pixels: Pixels) -> Sequence[Face]:
        return list(self._once(self._finder.find_faces, pixels))

    def embed_face(self, pixels: Pixels, face: Face) -> NDArray[np.float32]:
        return np.asarray(self._once(self._embedder.embed_face, pixels, face))

    def _once(self, function: Callable[..., Any], pixels: Pixels, *rest: Face) -> Any:
        key = (hashlib.sha1(pixels.tobytes()).digest(), *(face.landmarks for face in rest))
        if key not in self._known:
            self._known[key] = function(pixels, *rest)
        return self._known[key]


def _kept(reference: Path, photo: Path) -> list[bool]:
    """For each kept face, whether it is the photo's central one."""
    use = dict.fromkeys((FACE_FINDER.name, FACE_EMBEDDER.name), "remembering")
    _, result = privkit.protect_array(
        load(photo), others="redact-face", like={reference: "keep"}, use=use, audit=False
    )
    boxes = [person.box for person in result.people if person.choice == "keep"]
    return [left < 125 < right and top < 125 < bottom for left, top, right, bottom in boxes]


def _trials(everyone: list[Path], person: Path, outputs: Path) -> Record:
    own = photos_of([person])
    for refused, reference in enumerate(own):
        try:
            kept = {photo: _kept(reference, photo) for photo in everyone if photo != reference}
        except privkit.UsageError:
            continue
        return {
            "refused": refused,
            "in groups": [
                bool(_kept(reference, photo)) for photo in sorted(folder("wider").glob("*.jpg"))
            ],
            "right": [True in kept[photo] for photo in own if photo != reference],
            "wrong": [
                bool(each) if photo not in own else False in each for photo, each in kept.items()
            ],
        }
    return {"refused": len(own), "in groups": [], "right": [], "wrong": []}


def _column(records: list[Record]) -> dict[str, str]:
    right, wrong, in_groups = (
        [each for record in records for each in record[name]]
        for name in ("right", "wrong", "in groups")
    )
    return {
        "The right person kept": share(sum(right), len(right)),
        "A wrong one kept": f"{sum(wrong)} of {len(wrong)} ({sum(wrong) / len(wrong):.3%})",
        "A stranger kept in a WIDER photo": share(sum(in_groups), len(in_groups)),
        "Reference photos refused": str(sum(record["refused"] for record in records)),
    }


def main() -> None:
    embedder = sys.argv[1] if sys.argv[1:] else FACE_EMBEDDER.default
    model = Remembering(embedder)
    backend = privkit.Backend(
        "remembering", roles=(FACE_FINDER, FACE_EMBEDDER), load=lambda _: model
    )
    trials = partial(_trials, photos_of(lfw_people()))
    with installed(backend):
        print_columns(
            {
                half: _column([recorded(f"lfw-like-{embedder}", each, trials) for each in people])
                for half, people in halves(lfw_people()).items()
            }
        )


if __name__ == "__main__":
    main()
