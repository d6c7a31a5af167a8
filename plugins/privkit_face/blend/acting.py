"""A synthetic face's own shape, with the expression of the face that it replaces.

Points are in the head's coordinates, as `FaceMesh.frontal` gives them.
"""

import numpy as np
from scipy.interpolate import RBFInterpolator

from privkit_face.blend import features as f
from privkit_face.head import Floats
from privkit_face.zones import ramp

_ANCHORS = [*f.OVAL, *f.NOSE, *f.BROWS, *f.EYE_CORNERS, *f.LIPS[-1]]
# The gap between the lids of the narrowest open eyes.
_OPEN_EYE = 0.06
# The mesh flattens the corners of a smile, which would make a grimace of it.
_SMILING, _SMILE_LIFT = (0.165, 0.22), 0.04
_FOLD_FOLLOWS = 0.35


def acted(own: Floats, now: Floats, usual: Floats) -> Floats:
    """`own` is the new face, `now` the old one, and `usual` the old one's shape over time.

    Eyes, nose, brows and lips keep their own size and place. Only the rim is the old face's, since
    the head's outline stays in the picture.
    """
    moves = np.zeros_like(own)
    moves[f.OVAL] = (now - own)[f.OVAL]
    moves[f.BROWS] = (now - usual)[f.BROWS]
    moves[f.LIPS] = _opening(own, now, usual) - own[f.LIPS[0]]
    # Without smoothing, two lips that nearly touch could not part.
    spread = RBFInterpolator(own[_ANCHORS, :2], moves[_ANCHORS], smoothing=1e-4)
    shape = own + spread(own[:, :2])
    shape[f.LIPS] = (own + moves)[f.LIPS]

    gap, usual_gap = ((each[f.LOWER_LIDS] - each[f.UPPER_LIDS])[:, 3, 1] for each in (now, usual))
    closed = ramp(gap / np.maximum(usual_gap, _OPEN_EYE), 0.85, 0.4)[:, None, None]
    fall = 0.95 * closed * (shape[f.LOWER_LIDS] - shape[f.UPPER_LIDS])
    shape[f.UPPER_LIDS] += fall
    shape[f.FOLDS] += _FOLD_FOLLOWS * fall
    return np.asarray(shape)


def mouth_of(shape: Floats) -> tuple[float, float]:
    """How far it is open, and how far its corners are raised."""
    gap = max(0.0, float(shape[f.LOWER_MIDDLE, 1] - shape[f.UPPER_MIDDLE, 1]))
    return gap, float(shape[f.UPPER_MIDDLE, 1] + 0.4 * gap - shape[f.MOUTH_CORNERS, 1].mean())


def expression_of(shape: Floats) -> tuple[float, float, float, float]:
    """The mouth's gap, the smile, the height of the brows, and how far the eyes are open."""
    (gap, lift), width = mouth_of(shape), float(np.ptp(shape[f.MOUTH_CORNERS, 0]))
    eyes = (shape[f.LOWER_LIDS] - shape[f.UPPER_LIDS])[:, 3, 1].mean()
    return gap, (lift + 0.6 * width) / 2, -float(shape[f.BROWS, 1].mean()), float(eyes)


def _opening(own: Floats, now: Floats, usual: Floats) -> Floats:
    """The line of the lips as the old face has it, at the new mouth's place and width."""
    own_width, usual_width = (np.ptp(each[f.MOUTH_CORNERS, 0]) for each in (own, usual))
    # A smile widens a mouth, and that part of the difference is not its owner's build.
    smiles = mouth_of(usual)[1] - mouth_of(own)[1]
    wider = np.clip((own_width + 1.5 * smiles) / usual_width, 0.85, 1.15)
    middle = own[f.UPPER_MIDDLE] + (now - usual)[f.UPPER_MIDDLE]
    middle[0] = now[f.UPPER_MIDDLE, 0]
    line = (now[f.LIPS[0]] - now[f.UPPER_MIDDLE]) * (wider, 1, 1)
    smile = ramp(np.array(expression_of(now)[1]), *_SMILING)
    line[:, 1] -= _SMILE_LIFT * smile * ((2 * line[:, 0] / np.ptp(line[:, 0])) ** 2 - 0.3)
    return np.asarray(middle + line)
