"""How well tracks match the labels of PETS: numbers, identity, and whom `keep` lies on."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

import privkit
from benchmarks import videos
from benchmarks.common import print_table
from privkit import Box, Person, Sighting

Labels = dict[int, dict[int, Box]]
"""By frame, then by labelled track."""

PARTS = {"1 to 200 (tuning)": range(200), "201 to 400": range(200, 400), "All": range(400)}
_MATCH, _ASTRAY = 0.5, 0.3


def pets_labels() -> Labels:
    labels: Labels = {}
    rows = np.loadtxt(videos.clip("pets-40s.gt.csv"), delimiter=",")
    for frame, track, left, top, width, height in rows:
        box = Box(*(round(edge) for edge in (left, top, left + width, top + height)))
        labels.setdefault(int(frame) - 1, {})[int(track)] = box
    return labels


def pets_plan() -> Path:
    """What `privkit people` finds, kept so that several runs share one search."""
    file = videos.FOLDER / "pets-plan.json"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        privkit.find_people(videos.clip("pets-40s.avi"), plan=file)
    return file


def pets_people() -> list[Person]:
    bases: tuple[Any, ...] = ("found", "followed", "assumed")
    return [
        Person(
            each.number,
            {at: Sighting(Box(*box), basis=bases[how]) for at, how, (box, *_) in each.path},
        )
        for each in privkit.Plan.load(pets_plan()).inputs[0].tracks
    ]


def numbers_by_track(people: Sequence[Person], labels: Labels) -> dict[int, list[int]]:
    """Each number counts for the labelled track that it lies on most."""
    numbers: dict[int, list[int]] = {}
    for person in people:
        for track, _ in matches(person, labels, range(len(labels))).most_common(1):
            numbers.setdefault(track, []).append(person.number)
    return numbers


def shown(person: Person, frames: range) -> dict[int, Box]:
    """Where `keep` would let them show."""
    seen = person.sightings
    return {at: seen[at].box for at in frames if at in seen and seen[at].basis != "assumed"}


def matches(person: Person, labels: Labels, frames: range) -> Counter[int]:
    boxes = shown(person, frames)
    return Counter(
        track for at in boxes for track, box in labels[at].items() if box.iou(boxes[at]) >= _MATCH
    )


def identity(people: Sequence[Person], labels: Labels, frames: range) -> tuple[float, float]:
    """IDF1 (Ristani et al., 2016), and its recall. Unlabelled people count against the first."""
    tracks = sorted({track for at in frames for track in labels[at]})
    counts = [matches(person, labels, frames) for person in people]
    table = np.array([[each[track] for track in tracks] for each in counts])
    agreed = table[linear_sum_assignment(table, maximize=True)].sum()
    labelled = sum(len(labels[at]) for at in frames)
    return 2 * agreed / (labelled + sum(len(shown(p, frames)) for p in people)), agreed / labelled


def astray(person: Person, labels: Labels) -> list[int]:
    """The frames in which their box is on another labelled track and not on their usual one."""
    everything = range(len(labels))
    if not (counts := matches(person, labels, everything)):
        return []
    ((own, _),) = counts.most_common(1)
    return [
        at
        for at, box in shown(person, everything).items()
        if (own not in labels[at] or box.iou(labels[at][own]) < _ASTRAY)
        and any(box.iou(other) >= _MATCH for other in labels[at].values())
    ]


def main() -> None:
    labels, people = pets_labels(), pets_people()
    numbers = [each for own in numbers_by_track(people, labels).values() for each in own]
    print(f"{len(people)} numbers, of which {len(numbers)} lie on the labelled tracks.\n")
    rows = [["Frames", "IDF1", "Its recall", "Frames in which a number lies on someone else"]]
    for name, frames in PARTS.items():
        wrong = sum(at in frames for person in people for at in astray(person, labels))
        rows.append([name, *(f"{v:.2f}" for v in identity(people, labels, frames)), str(wrong)])
    print_table(rows)


if __name__ == "__main__":
    main()
