"""What an attacker holds: the released walks, and a gallery both clean and protected."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from privkit import Clip, read_sequence
from privkit_gait.evaluation.walks.pairs import Output
from privkit_gait.evaluation.walks.tree import Entry
from privkit_gait.silhouettes.alignment import Masks, canvases_of, masks_of
from privkit_gait.training.corpus import Walk


@dataclass(frozen=True)
class Seen:
    walk: Walk
    stature: float
    """In the pixels of the stored frames. It is the same for everyone once they are aligned."""

    @classmethod
    def of(cls, entry: Entry) -> Self:
        clip = read_sequence(entry.path)
        return cls(Walk.of(entry.subject, entry.view, canvases_of(clip) > 0.5), _stature(clip))

    @property
    def frames(self) -> Masks:
        return self.walk.frames()


@dataclass(frozen=True)
class Changed:
    before: Seen
    after: Seen

    @classmethod
    def of(cls, output: Output) -> Self:
        source = output.probe.source
        return cls(Seen.of(source), Seen.of(replace(source, path=output.path)))


@dataclass(frozen=True)
class Material:
    released: Sequence[Changed]
    """Only `after` is the attacker's. `before` shows what the attack does to unprotected walks."""
    enrolled: Sequence[Seen]
    reprotected: Sequence[Changed]
    """Gallery walks that the attacker ran through privkit."""


def _stature(clip: Clip) -> float:
    masks = (mask.astype(np.uint8) for mask in masks_of(clip) if mask.any())
    return float(np.median([cv2.boundingRect(mask)[3] for mask in masks]))
