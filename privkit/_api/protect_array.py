"""`protect_array`: pixels in, pixels out, and no file."""

from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from privkit._media.medium import ArrayMedium
from privkit._media.sequences.read_sequence import SequenceMedium
from privkit._pipeline.outcome import Input
from privkit._pipeline.pipeline import Pipeline
from privkit._pipeline.run import run
from privkit._types.clip import Clip, Kind
from privkit._types.errors import PrivkitError, UsageError
from privkit._types.plan import PlannedInput
from privkit._types.report import Result, Status
from privkit._types.settings import Progress, Settings, SettingsKeywords, no_progress


def protect_array(
    pixels: NDArray[Any],
    *,
    kind: Kind | None = None,
    entry: PlannedInput | None = None,
    progress: Progress = no_progress,
    **settings: Unpack[SettingsKeywords],
) -> tuple[NDArray[Any] | None, Result]:
    """Protect uint8 RGB with shape (height, width, 3) or (frames, height, width, 3).

    With `kind=Kind.SILHOUETTES`, the shape is (frames, height, width) and any number type will do.
    A plan's `entry` for a picture of this size takes the place of the search.
    Returns a new array of the same shape and type, or None where a command would write no file.
    """
    settings.setdefault("look_every", 1)
    pipeline = Pipeline(Settings(**settings), progress)
    pixels = np.asarray(pixels)
    try:
        sequence = SequenceMedium(pixels) if kind == Kind.SILHOUETTES else None
        medium = sequence or ArrayMedium(Clip.from_array(pixels, kind=kind))
    except (ValueError, PrivkitError) as error:
        raise UsageError(f"Cannot take this array: {str(error).removesuffix('.')}.") from error
    pipeline.choices.require_kind(medium.clip.kind)
    outcome = run(Input(lambda: medium, planned=entry), pipeline)
    is_released = outcome.result.status == Status.PUBLISHED or pipeline.settings.keep_failed
    if not (outcome.saved and is_released):
        return None, outcome.result
    if sequence:
        return sequence.as_array(outcome.saved.clip), outcome.result
    frames = np.stack([frame.pixels for frame in outcome.saved.clip])
    return frames.reshape(pixels.shape), outcome.result
