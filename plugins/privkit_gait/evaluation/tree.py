"""A SUBJECT/CONDITION/VIEW tree, and the probes drawn from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from itertools import zip_longest
from pathlib import Path

import numpy as np

from privkit import PrivkitError, UsageError, find_sequences

_PAIRS_FOR_EACH_SOURCE = 8


@dataclass(frozen=True)
class Entry:
    path: Path
    subject: str
    condition: str
    view: str


@dataclass(frozen=True)
class Probe:
    source: Entry
    target: Entry | None = None


class Tree:
    def __init__(self, root: Path, gallery: str) -> None:
        if not root.is_dir():
            raise PrivkitError(f"{root} is not a folder.")
        self.root = root
        entries = [_entry(p, root) for ps in find_sequences(root).subjects.values() for p in ps]
        self.gallery = [each for each in entries if fnmatch(each.condition, gallery)]
        self.subjects = sorted({each.subject for each in self.gallery})
        self.probes = [
            each
            for each in entries
            if each.subject in self.subjects and not fnmatch(each.condition, gallery)
        ]
        if len({each.subject for each in entries}) < 2:
            raise PrivkitError(f"{root} needs at least two subjects, to tell them apart.")
        if len(self.subjects) < 2 or not self.probes:
            conditions = ", ".join(sorted({each.condition for each in entries})[:12])
            raise PrivkitError(
                f"--gallery '{gallery}' must match conditions of two subjects or more, and leave "
                f"others as probes. The conditions in {root} are {conditions}."
            )

    def draw(self, count: int, rng: np.random.Generator) -> list[Probe]:
        """Spread evenly over all subjects."""
        piles = [self._shuffled(subject, rng) for subject in rng.permutation(self.subjects)]
        return [Probe(each) for turn in zip_longest(*piles) for each in turn if each][:count]

    def draw_pairs(
        self, count: int, targets: Sequence[str], rng: np.random.Generator
    ) -> list[Probe]:
        """As in the paper's section IV-A. A target has its source's view and condition."""
        for subject in targets:
            if not any(each.subject == subject for each in self.probes):
                raise UsageError(f"The target subject '{subject}' has no probes in {self.root}.")
        offered = {(e.subject, e.condition, e.view): e for e in self.probes if e.subject in targets}
        pairs = []
        for subject in rng.permutation([each for each in self.subjects if each not in targets]):
            own: list[Probe] = []
            for source in self._shuffled(subject, rng):
                key = (targets[len(own) % len(targets)], source.condition, source.view)
                own += [Probe(source, offered[key])] if key in offered else []
            pairs += own[:_PAIRS_FOR_EACH_SOURCE]
        if not pairs:
            raise UsageError("No other subject has a probe with a target's view and condition.")
        return pairs[:count]

    def _shuffled(self, subject: str, rng: np.random.Generator) -> list[Entry]:
        own = [each for each in self.probes if each.subject == subject]
        return [own[index] for index in rng.permutation(len(own))]


def _entry(path: Path, root: Path) -> Entry:
    parts = path.relative_to(root).parts
    if len(parts) < 3:
        raise PrivkitError(f"{path} does not lie at SUBJECT/CONDITION/VIEW below {root}.")
    view = Path(parts[2]).stem if len(parts) == 3 and path.is_file() else parts[2]
    return Entry(path, parts[0], parts[1], view)
