"""A data set's unprotected walks as the audit's recognizer sees them."""

from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from privkit import Dataset, PrivkitError, read_sequence
from privkit_gait.recognition.calibration import Calibration, calibrate
from privkit_gait.recognition.embedding import embed
from privkit_gait.roles import Recognizer
from privkit_gait.silhouettes.alignment import Floats, aligned, masks_of


@dataclass(frozen=True)
class Gallery:
    embeddings: Floats
    subjects: NDArray[np.str_]
    calibration: Calibration | None

    def nearest_other(self, embedding: Floats, subject: str | None) -> float:
        return float((self.embeddings @ embedding)[self.subjects != subject].max(initial=-1))


_galleries: WeakKeyDictionary[Dataset, Gallery] = WeakKeyDictionary()


def gallery_of(dataset: Dataset | None, recognizer: Recognizer) -> Gallery | None:
    """Made once for a run, and only if it has several subjects."""
    if dataset is None or len(dataset.subjects) < 2:
        return None
    if dataset not in _galleries:
        embeddings, subjects = [], []
        for subject, paths in dataset.subjects.items():
            for path in paths:
                # It is reported when its own turn comes.
                with suppress(PrivkitError):
                    embeddings.append(embed(recognizer, aligned(masks_of(read_sequence(path)))))
                    subjects.append(subject)
        stack = np.stack(embeddings)
        _galleries[dataset] = Gallery(stack, np.array(subjects), calibrate(stack, subjects))
    return _galleries[dataset]
