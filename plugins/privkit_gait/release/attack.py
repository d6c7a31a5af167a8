"""The attacker who owns privkit and clean walks of everyone, set on this very cohort."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from privkit_gait.evaluation.rates import Rate
from privkit_gait.recognition.embedding import embed
from privkit_gait.recognition.linear import SUMMARIES, likeness
from privkit_gait.roles import Recognizer
from privkit_gait.silhouettes import measures
from privkit_gait.silhouettes.alignment import HEIGHT, Floats, Masks

ENOUGH_SUBJECTS = 10
# A release that hides everyone is refused once in so many times.
_BY_LUCK = 1 / 100
_SHUFFLES = 2000
_BANDS = 8


class Summary(NamedTuple):
    """All that the attacker keeps of a walk."""

    subject: str
    vectors: dict[str, Floats]


@dataclass(frozen=True)
class Outcome:
    subjects: int
    rates: dict[str, Rate]
    """Rank-1, by attacker."""
    by_luck: float
    """How often the best of them would do as well on a release that gave nothing away."""

    @property
    def best(self) -> tuple[str, Rate]:
        return max(self.rates.items(), key=lambda each: each[1].share)

    @property
    def beats_chance(self) -> bool:
        return self.by_luck < _BY_LUCK


def summary_of(subject: str, walk: Masks, judge: Recognizer) -> Summary:
    readers: dict[str, Callable[[Masks], Floats]] = {
        **SUMMARIES,
        "a network's features": lambda frames: embed(judge, frames),
        "plain measures": _plain,
    }
    return Summary(subject, {name: read(walk) for name, read in readers.items()})


def attack(rounds: Iterable[tuple[Sequence[Summary], Sequence[Summary]]], seed: int = 0) -> Outcome:
    """Each round has the attacker's own outputs, and released walks from other recordings."""
    parts: dict[str, list[Floats]] = {}
    truth: list[str] = []
    for own, released in rounds:
        known = [each.subject for each in own]
        truth += [each.subject for each in released]
        for name in own[0].vectors:
            ours, theirs = (
                np.stack([each.vectors[name] for each in side]) for side in (own, released)
            )
            spread = ours.std(axis=0) + 1e-6 if name == "plain measures" else 1
            parts.setdefault(name, []).append(likeness(ours / spread, known, theirs / spread))
    names, rows = np.unique(truth, return_inverse=True)
    everyone, guesses = np.arange(len(names)), {}
    for name, scores in ((name, np.vstack(each)) for name, each in parts.items()):
        sums = np.stack([scores[rows == row].sum(axis=0) for row in everyone])
        guesses[f"Trained on {name}"] = scores.argmax(axis=1), rows
        guesses[f"Trained on {name}, averaging a subject's walks"] = sums.argmax(axis=1), everyone

    # Subjects are shuffled whole, since one subject's walks are alike.
    rng = np.random.default_rng(seed)
    orders = np.vstack([everyone, [rng.permutation(everyone) for _ in range(_SHUFFLES)]])
    hits = np.array([(orders[:, true] == guess).mean(axis=1) for guess, true in guesses.values()])
    surprise = (
        (hits - hits.mean(axis=1, keepdims=True)) / (hits.std(axis=1, keepdims=True) + 1e-9)
    ).max(axis=0)
    rates = {
        name: Rate.of((guess == true).tolist(), names[true].tolist())
        for name, (guess, true) in guesses.items()
    }
    return Outcome(len(names), rates, float((surprise >= surprise[0] - 1e-9).mean()))


def _plain(frames: Masks) -> Floats:
    walk = torch.tensor(frames).float()
    readers = (
        measures.step_rate,
        measures.stride_width,
        measures.trunk_lean,
        measures.arm_swing,
        measures.asymmetry,
    )
    widths = walk.sum(dim=2).unflatten(1, (_BANDS, HEIGHT // _BANDS)).mean(dim=(0, 2))
    return np.array([*(float(read(walk)) for read in readers), *widths.tolist()], np.float32)
