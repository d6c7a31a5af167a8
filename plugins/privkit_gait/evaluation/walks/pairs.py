"""Walks as the judges get them: aligned, and each output beside its source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from privkit import Clip, PrivkitError, Progress, read_sequence
from privkit_gait.evaluation.walks.tree import Probe
from privkit_gait.silhouettes.alignment import Floats, canvases_of, masks_of

_Value = TypeVar("_Value", bound=np.generic)


@dataclass(frozen=True)
class Output:
    probe: Probe
    path: Path
    published: bool


@dataclass(frozen=True)
class Pair:
    probe: Probe
    source: Clip
    result: Clip
    before: Floats
    after: Floats


def pairs_of(outputs: Sequence[Output], progress: Progress, doing: str) -> Iterator[Pair]:
    """One at a time, however many there are."""
    for number, output in enumerate(outputs):
        progress(doing, number / len(outputs))
        source, result = read_sequence(output.probe.source.path), read_sequence(output.path)
        if (len(source), source.box) != (len(result), result.box):
            raise PrivkitError(f"{output.path} does not have the frames of its source.")
        shown = [
            a.any() and b.any() for a, b in zip(masks_of(source), masks_of(result), strict=True)
        ]
        if not any(shown):
            raise PrivkitError(f"{output.path} shows nobody where its source does.")
        before, after = canvases_of(source, shown), canvases_of(result, shown)
        yield Pair(output.probe, source, result, before, after)


def middle_frames(walk: NDArray[_Value], count: int | None) -> NDArray[_Value]:
    """As in the paper's section IV-E: a shorter walk starts over."""
    if count is None:
        return walk
    return walk[(max(0, len(walk) - count) // 2 + np.arange(count)) % len(walk)]


def read_walk(path: Path, frames: int | None = None) -> Floats:
    return middle_frames(canvases_of(read_sequence(path)), frames)
