"""Judging protected probes against a gallery of unprotected walks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from privkit import Clip, PrivkitError, Progress, read_sequence
from privkit_gait import measures
from privkit_gait.alignment import Floats, Masks, aligned, canvases_of, masks_of
from privkit_gait.embedding import embed
from privkit_gait.evaluation.control import random_warp
from privkit_gait.evaluation.rates import Rate
from privkit_gait.evaluation.tree import Probe, Tree
from privkit_gait.roles import Recognizer


@dataclass(frozen=True)
class Output:
    probe: Probe
    path: Path
    published: bool


class Evaluation(BaseModel):
    format: Literal["privkit-gait-evaluation"] = "privkit-gait-evaluation"
    version: Literal[1] = 1
    gallery_subjects: int
    published: Rate
    judges: dict[str, dict[str, Rate]]
    """For each judge, the share of the probes under each heading."""
    looks: dict[str, float]
    """Means over the probes."""
    changes: dict[str, float]
    """Medians over the probes."""


class Study:
    def __init__(
        self,
        tree: Tree,
        judges: Mapping[str, Recognizer],
        progress: Progress,
    ) -> None:
        self._tree, self._judges, self._progress = tree, judges, progress
        rows: dict[tuple[str, bool], list[Floats]] = defaultdict(list)
        for number, entry in enumerate(tree.gallery):
            progress("Embedding the gallery", number / len(tree.gallery))
            walk = canvases_of(read_sequence(entry.path))
            for name, judge in judges.items():
                stored = embed(judge, walk)
                is_binary = np.array_equal(walk, walk > 0.5)
                rows[name, False].append(stored)
                rows[name, True].append(stored if is_binary else embed(judge, walk > 0.5))
        self._galleries = {key: np.stack(embeddings) for key, embeddings in rows.items()}

    def evaluate(self, outputs: Sequence[Output], rng: np.random.Generator) -> Evaluation:
        hits: dict[str, dict[str, list[bool]]] = {name: defaultdict(list) for name in self._judges}
        looks, changes = defaultdict(list), defaultdict(list)
        for number, output in enumerate(outputs):
            self._progress("Judging", number / len(outputs))
            source, result = read_sequence(output.probe.source.path), read_sequence(output.path)
            if (len(source), source.box) != (len(result), result.box):
                raise PrivkitError(f"{output.path} does not have the frames of its source.")
            shown = [
                a.any() and b.any() for a, b in zip(masks_of(source), masks_of(result), strict=True)
            ]
            if not any(shown):
                raise PrivkitError(f"{output.path} shows nobody where its source does.")
            before, after = canvases_of(source, shown), canvases_of(result, shown)
            seen = _looks(source, result, before, after)
            control = random_warp(before > 0.5, seen["IoU"], rng)
            for name in self._judges:
                for heading, hit in self._hits(name, output.probe, before, after, control).items():
                    hits[name][heading].append(hit)
            for heading, value in seen.items():
                looks[heading].append(value)
            for heading, value in measures.changes(before > 0.5, after > 0.5).items():
                changes[heading].append(value)
        subjects = [output.probe.source.subject for output in outputs]
        return Evaluation(
            gallery_subjects=len(self._tree.subjects),
            published=Rate.of([output.published for output in outputs], subjects),
            judges={
                name: {heading: Rate.of(each, subjects) for heading, each in rows.items()}
                for name, rows in hits.items()
            },
            looks={heading: float(np.mean(values)) for heading, values in looks.items()},
            changes={heading: float(np.median(values)) for heading, values in changes.items()},
        )

    def _hits(
        self, judge: str, probe: Probe, before: Floats, after: Floats, control: Masks
    ) -> dict[str, bool]:
        def nearest(walk: Floats | Masks) -> str:
            gallery = self._galleries[judge, walk.dtype == bool]
            best = (gallery @ embed(self._judges[judge], walk)).argmax()
            return self._tree.gallery[best].subject

        taken_for = {
            "before": nearest(before > 0.5),
            "after": nearest(after > 0.5),
            "before, not re-binarized": nearest(before),
            "after, not re-binarized": nearest(after),
            "after, aligned afresh": nearest(aligned(after > 0.5)),
            "after a random warp": nearest(control),
        }
        hits = {f"Rank-1 {when}": who == probe.source.subject for when, who in taken_for.items()}
        if probe.target:
            for when in ("before", "after", "after, not re-binarized"):
                hits[f"Impersonation {when}"] = taken_for[when] == probe.target.subject
        return hits


def _looks(source: Clip, result: Clip, before: Floats, after: Floats) -> dict[str, float]:
    with np.errstate(divide="ignore"):
        psnr = min(100, peak_signal_noise_ratio(before, after, data_range=1))
    looks = {
        "IoU": measures.mean_iou(masks_of(source), masks_of(result)),
        "PSNR": psnr,
        "SSIM": structural_similarity(before, after, data_range=1, channel_axis=0),
    }
    for count in (measures.specks, measures.flicker, measures.raggedness):
        name = count.__name__.capitalize()
        looks |= {f"{name} before": count(before > 0.5), f"{name} after": count(after > 0.5)}
    return looks
