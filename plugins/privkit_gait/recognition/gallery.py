"""A data set's unprotected walks as the audit's recognizer sees them."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from privkit import Backends, Dataset, PrivkitError, read_sequence
from privkit_gait.recognition.calibration import Calibration, calibrate
from privkit_gait.recognition.embedding import embed
from privkit_gait.roles import AUDITOR, Recognizer
from privkit_gait.silhouettes.alignment import Floats, aligned, masks_of


@dataclass(frozen=True)
class Gallery:
    embeddings: Floats
    subjects: NDArray[np.str_]
    calibration: Calibration | None

    def nearest_other(self, embedding: Floats, subject: str | None) -> float:
        return float((self.embeddings @ embedding)[self.subjects != subject].max(initial=-1))

    @cached_property
    def mixes_people(self) -> bool:
        """Whether a walk's double usually lies with another subject, and not with its own."""
        alike = self.embeddings @ self.embeddings.T - 2 * np.eye(len(self.subjects))
        is_own = self.subjects[:, None] == self.subjects
        own, other = (np.where(each, alike, -1).max(axis=1) for each in (is_own, ~is_own))
        return bool(np.mean((other > own) & (other >= _DOUBLE_FROM) & (own > -1)) > 0.7)


_DOUBLE_FROM = 0.88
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
        if not embeddings:
            return None
        stack = np.stack(embeddings)
        _galleries[dataset] = Gallery(stack, np.array(subjects), calibrate(stack, subjects))
    return _galleries[dataset]


def doubt_about_subjects(dataset: Dataset | None, backends: Backends) -> str | None:
    gallery = gallery_of(dataset, backends.get(AUDITOR))
    if not (gallery and gallery.mixes_people):
        return None
    return (
        "The folders that were taken for subjects seem to hold the same people. If they are views "
        "or takes, say which level is the subject, as in --subject-level 2."
    )
