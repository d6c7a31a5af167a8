"""The tree to evaluate on, and the walks drawn from it."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from itertools import zip_longest
from pathlib import Path

import numpy as np

from privkit import PrivkitError, UsageError, find_sequences

_PAIRS_FOR_EACH_SOURCE = 8
_PAIRS_IN_THE_PAPER = 120
_PANEL_SUBJECTS = 50
_PANEL_VIEWS = 3
WALKS_AVERAGED = 4
_WALKS_PROTECTED_IN_A_VIEW = 4


@dataclass(frozen=True)
class Entry:
    path: Path
    subject: str
    condition: str
    view: str
    whole: Path | None = None
    """The sequence that `path` was cut from, if it was."""


@dataclass(frozen=True)
class Probe:
    source: Entry
    target: Entry | None = None


@dataclass(frozen=True)
class Panel:
    """What the attackers work on. It has few views, as every walk in it has to be protected."""

    groups: list[list[Probe]]
    """For each subject, up to four walks in one view."""
    enrolled: list[Entry]
    """The gallery of these subjects, in these views."""
    to_protect: list[Entry]
    """The part of it that the attacker protects."""


class Tree:
    """Laid out as SUBJECT/CONDITION/VIEW."""

    def __init__(self, root: Path, gallery: str, without: Container[Path] = ()) -> None:
        self.root = root
        entries = [_entry(path, root) for _, path in _sequences(root) if path not in without]
        self.gallery = [each for each in entries if fnmatch(each.condition, gallery)]
        self.subjects = sorted({each.subject for each in self.gallery})
        self.probes = [
            each
            for each in entries
            if each.subject in self.subjects and not fnmatch(each.condition, gallery)
        ]
        if len({each.subject for each in entries}) < 2:
            raise PrivkitError(
                f"{root} has one subject, and needs at least two subjects to tell them apart."
            )
        if len(self.subjects) < 2 or not self.probes:
            conditions = ", ".join(sorted({each.condition for each in entries})[:12])
            missing = "probe" if len(self.subjects) > 1 else "gallery"
            raise PrivkitError(
                f"There is no {missing}: --gallery '{gallery}' must match conditions of two "
                f"subjects or more, and leave others. The conditions in {root} are {conditions}."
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
        return spread(pairs[: max(count, _PAIRS_IN_THE_PAPER)], count)

    def draw_panel(self, rng: np.random.Generator) -> Panel:
        enrolled = _by_subject_and_view(self.gallery)
        probes = {k: v for k, v in _by_subject_and_view(self.probes).items() if k in enrolled}
        counts = Counter(view for _, view in probes)
        common = sorted(view for view in counts if counts[view] > max(2, *counts.values()) / 2)
        # The middles of equal parts, so that views which are angles lie far apart.
        parts = np.array_split(common, min(_PANEL_VIEWS, len(common))) if common else []
        views = [str(part[len(part) // 2]) for part in parts]
        groups: list[list[Probe]] = []
        for subject in rng.permutation(self.subjects):
            in_turn = np.roll(views, -len(groups))
            if own := [probes[subject, view] for view in in_turn if (subject, view) in probes]:
                chosen = rng.permutation(len(own[0]))[:WALKS_AVERAGED]
                groups.append([Probe(own[0][index]) for index in chosen])
        if len(groups) < 2:
            raise PrivkitError(
                f"The attackers need two subjects with a probe and a gallery walk in one view, "
                f"which {self.root} lacks. Add --no-attackers."
            )
        groups = groups[:_PANEL_SUBJECTS]
        piles = [enrolled.get((g[0].source.subject, view), []) for g in groups for view in views]
        return Panel(
            groups,
            [entry for pile in piles for entry in pile],
            [entry for pile in piles for entry in pile[:_WALKS_PROTECTED_IN_A_VIEW]],
        )

    def _shuffled(self, subject: str, rng: np.random.Generator) -> list[Entry]:
        own = [each for each in self.probes if each.subject == subject]
        return [own[index] for index in rng.permutation(len(own))]


class Unlabelled:
    """Sequences in any layout, of which nobody knows whose they are."""

    def __init__(self, root: Path, without: Container[Path] = ()) -> None:
        self.root = root
        self.gallery = [Entry(p, who, "", "") for who, p in _sequences(root) if p not in without]
        if len(self.gallery) < 2:
            raise PrivkitError(f"{root} has one sequence, and ranks need at least two.")

    def draw(self, count: int, rng: np.random.Generator, target: Path | None) -> list[Probe]:
        aim = Entry(target, "", "", "") if target else None
        sources = [each for each in self.gallery if not (target and each.path.samefile(target))]
        return [Probe(sources[index], aim) for index in rng.permutation(len(sources))[:count]]


def spread(probes: Sequence[Probe], count: int) -> list[Probe]:
    """So many of them, in their order, from as many subjects as can be."""
    seen: Counter[str] = Counter()
    turns = []
    for probe in probes:
        turns.append(seen[probe.source.subject])
        seen[probe.source.subject] += 1
    return [probes[index] for index in sorted(np.argsort(turns, kind="stable")[:count])]


def _sequences(root: Path) -> list[tuple[str, Path]]:
    if not root.is_dir():
        raise PrivkitError(f"{root} is not a folder.")
    if not (subjects := find_sequences(root).subjects):
        raise PrivkitError(f"There are no silhouette sequences in {root}.")
    return [(subject, path) for subject, paths in subjects.items() for path in paths]


def _by_subject_and_view(entries: Sequence[Entry]) -> dict[tuple[str, str], list[Entry]]:
    piles = defaultdict(list)
    for entry in entries:
        piles[entry.subject, entry.view].append(entry)
    return dict(piles)


def _entry(path: Path, root: Path) -> Entry:
    parts = path.relative_to(root).parts
    if len(parts) < 3:
        raise PrivkitError(
            f"{path} does not lie at SUBJECT/CONDITION/VIEW below {root}. "
            "For data without identity labels, add --unlabelled."
        )
    view = Path(parts[2]).stem if len(parts) == 3 and path.is_file() else parts[2]
    return Entry(path, parts[0], parts[1], view)
