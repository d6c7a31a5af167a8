"""Whether a classifier still reads from the outputs what it read from their sources."""

from collections.abc import Sequence
from pathlib import Path

import torch

from privkit import PrivkitError, Progress
from privkit_gait.evaluation.rates import Rate
from privkit_gait.evaluation.walks.pairs import Output, middle_frames, pairs_of
from privkit_gait.evaluation.walks.tree import Entry
from privkit_gait.roles import Classifier
from privkit_gait.silhouettes.alignment import Masks, aligned

# As in OpenGait's evaluation.
_MOST_FRAMES = 720


def usefulness(
    classifier: Classifier, outputs: Sequence[Output], root: Path, progress: Progress
) -> dict[str, Rate]:
    """Agreement, and accuracy on the walks whose class is known."""
    rows = [
        (
            _predicted(classifier, aligned(pair.before > 0.5)),
            _predicted(classifier, aligned(pair.after > 0.5)),
            class_of(pair.probe.source, root, classifier.classes),
            pair.probe.source.subject,
        )
        for pair in pairs_of(outputs, progress, "Classifying")
    ]
    same = [before == after for before, after, _, _ in rows]
    rates = {"Same class before and after": Rate.of(same, [row[3] for row in rows])}
    groups = {"": [row for row in rows if row[2]]}
    groups |= {f" on '{name}'": [r for r in rows if r[2] == name] for name in classifier.classes}
    for which, group in groups.items():
        for side, when in enumerate(("before", "after") if group else ()):
            hits = [row[side] == row[2] for row in group]
            rates[f"Accuracy{which} {when}"] = Rate.of(hits, [row[3] for row in group])
    return rates


def class_of(entry: Entry, root: Path, classes: Sequence[str]) -> str | None:
    """A folder on the way to a sequence may be named for its class, as in Scoliosis1K."""
    path = entry.whole or entry.path
    folders = {part.casefold() for part in path.relative_to(root).parts[:-1]}
    named = [name for name in classes if name.casefold() in folders]
    if len(named) > 1:
        raise PrivkitError(f"{path} lies in folders of two classes: {' and '.join(named)}.")
    return named[0] if named else None


@torch.no_grad()
def _predicted(classifier: Classifier, walk: Masks) -> str:
    frames = torch.tensor(middle_frames(walk, min(len(walk), _MOST_FRAMES))).float()
    return classifier.classes[int(classifier.logits(frames[None])[0].argmax())]
