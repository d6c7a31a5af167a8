"""Our strongest attack on a reshaped walk: PCA and LDA, fitted on privkit's outputs."""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from privkit_gait.silhouettes.alignment import Floats, Masks

_MOST_COMPONENTS = 64


def mean_frame(walk: Masks) -> Floats:
    return np.asarray(walk.mean(axis=0, dtype=np.float32).ravel())


def mean_motion(walk: Masks) -> Floats:
    """How often each pixel changes from one frame to the next."""
    return mean_frame(walk[1:] != walk[:-1] if len(walk) > 1 else walk)


SUMMARIES: dict[str, Callable[[Masks], Floats]] = {
    "the mean frame": mean_frame,
    "the mean motion": mean_motion,
}


def likeness(known: Floats, subjects: Sequence[str], unknown: Floats) -> Floats:
    """For each unknown row, a cosine to each subject, in the order of `np.unique(subjects)`."""
    names, rows = np.unique(subjects, return_inverse=True)
    if known.shape[1] > _MOST_COMPONENTS:
        spare = max(len(names), (len(known) - len(names)) * 2 // 3)
        pca = PCA(min(_MOST_COMPONENTS, spare, len(known) - 1), random_state=0).fit(known)
        known, unknown = pca.transform(known), pca.transform(unknown)
    if len(np.unique(known.round(5), axis=0)) > len(names):
        # Each row twice, since scikit-learn complains of a subject with one.
        lda = LinearDiscriminantAnalysis(solver="eigen", shrinkage=0.1)
        lda.fit(known.repeat(2, axis=0), rows.repeat(2))
        known, unknown = lda.transform(known), lda.transform(unknown)
    middle = known.mean(axis=0)
    centres = np.stack([known[rows == row].mean(axis=0) for row in range(len(names))])
    return np.asarray(_unit(unknown - middle) @ _unit(centres - middle).T, np.float32)


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9))
