"""Enrolled walks as each judge sees them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from privkit import Progress
from privkit_gait.evaluation.walks.pairs import read_walk
from privkit_gait.evaluation.walks.tree import Entry
from privkit_gait.recognition.embedding import embed
from privkit_gait.roles import Recognizer
from privkit_gait.silhouettes.alignment import Floats, Masks


class Gallery:
    def __init__(
        self,
        entries: Sequence[Entry],
        judges: Mapping[str, Recognizer],
        progress: Progress,
        frames: int | None = None,
    ) -> None:
        self.entries, self.judges, self.frames = entries, judges, frames
        self.subjects = np.array([entry.subject for entry in entries])
        rows: dict[tuple[str, bool], list[Floats]] = defaultdict(list)
        for number, entry in enumerate(entries):
            progress("Embedding the gallery", number / len(entries))
            walk = read_walk(entry.path, frames)
            is_binary = np.array_equal(walk, walk > 0.5)
            for name, judge in judges.items():
                stored = embed(judge, walk)
                rows[name, False].append(stored)
                rows[name, True].append(stored if is_binary else embed(judge, walk > 0.5))
        self._embeddings = {key: np.stack(embeddings) for key, embeddings in rows.items()}

    def embeddings(self, judge: str, *, binary: bool = True) -> Floats:
        return self._embeddings[judge, binary]

    def similarities(self, judge: str, walk: Floats | Masks) -> Floats:
        """A binary walk meets the re-binarized gallery, and a grey one the gallery as stored."""
        return self.embeddings(judge, binary=walk.dtype == bool) @ embed(self.judges[judge], walk)

    def nearest(self, judge: str, walk: Floats | Masks) -> str:
        return str(self.subjects[self.similarities(judge, walk).argmax()])
