"""Judging protected probes against a gallery of unprotected walks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from privkit import Progress, load_backends
from privkit_gait.evaluation.rates import Rate
from privkit_gait.evaluation.results import Evaluation
from privkit_gait.evaluation.scoring.control import random_warp
from privkit_gait.evaluation.scoring.frechet import Frechet
from privkit_gait.evaluation.scoring.gallery import Gallery
from privkit_gait.evaluation.walks.pairs import Output, Pair, pairs_of, read_walk
from privkit_gait.recognition.embedding import embed
from privkit_gait.roles import AUDITOR
from privkit_gait.silhouettes import measures
from privkit_gait.silhouettes.alignment import Floats, Masks, aligned, masks_of

# Fixed, so that distances compare between studies. No method is optimized against it.
_FEATURES = "gait-motion"
SOURCE_RANK = "Source's rank after"
SOURCE_FIRST = "Source ranked first after"


@dataclass(frozen=True)
class Study:
    gallery: Gallery
    progress: Progress
    is_labelled: bool = True
    seed: int = 0

    def evaluate(self, outputs: Sequence[Output]) -> Evaluation:
        judges, rng = self.gallery.judges, np.random.default_rng(self.seed)
        hits: dict[str, dict[str, list[bool]]] = {name: defaultdict(list) for name in judges}
        ranks: dict[str, dict[str, list[int]]] = {name: defaultdict(list) for name in judges}
        looks: dict[str, list[float]] = defaultdict(list)
        changes: dict[str, list[float]] = defaultdict(list)
        frechet = Frechet(_FEATURES, load_backends(use={AUDITOR.name: _FEATURES}).get(AUDITOR))
        for pair in pairs_of(outputs, self.progress, "Judging"):
            seen, before, after = _looks(pair), pair.before > 0.5, pair.after > 0.5
            control = random_warp(before, seen["IoU"], rng)
            for name in judges:
                if self.is_labelled:
                    _append(hits[name], self._hits(name, pair, control))
                else:
                    _append(ranks[name], self._ranks(name, pair, control))
                    _append(hits[name], {SOURCE_FIRST: ranks[name][SOURCE_RANK][-1] == 1})
            _append(looks, seen)
            _append(changes, measures.changes(before, after))
            frechet.add(before, after)
        subjects = [output.probe.source.subject for output in outputs]
        return Evaluation(
            gallery_subjects=len(set(self.gallery.subjects)) * self.is_labelled,
            published=Rate.of([output.published for output in outputs], subjects),
            judges={
                name: {heading: Rate.of(each, subjects) for heading, each in rows.items()}
                for name, rows in hits.items()
            },
            looks={heading: float(np.mean(values)) for heading, values in looks.items()},
            changes={heading: float(np.median(values)) for heading, values in changes.items()},
            frechet=frechet.distances(),
            sequences=len(self.gallery.entries),
            ranks={} if self.is_labelled else ranks,
        )

    def _hits(self, judge: str, pair: Pair, control: Masks) -> dict[str, bool]:
        walks: dict[str, Floats | Masks] = {
            "before": pair.before > 0.5,
            "after": pair.after > 0.5,
            "before, not re-binarized": pair.before,
            "after, not re-binarized": pair.after,
            "after, aligned afresh": aligned(pair.after > 0.5),
            "after a random warp": control,
        }
        taken_for = {when: self.gallery.nearest(judge, walk) for when, walk in walks.items()}
        source, target = pair.probe.source, pair.probe.target
        hits = {f"Rank-1 {when}": who == source.subject for when, who in taken_for.items()}
        if target:
            for when in ("before", "after", "after, not re-binarized"):
                hits[f"Impersonation {when}"] = taken_for[when] == target.subject
        return hits

    def _ranks(self, judge: str, pair: Pair, control: Masks) -> dict[str, int]:
        """The paper's Table V: a sequence's place among all, when a walk is the query."""
        network, everything = self.gallery.judges[judge], self.gallery.embeddings(judge)
        source, result, warped = (
            embed(network, walk) for walk in (pair.before > 0.5, pair.after > 0.5, control)
        )
        own = int((everything @ source).argmax())

        def rank(wanted: Floats, query: Floats) -> int:
            # The margin keeps the wanted sequence's own entry from beating it by rounding.
            return 1 + int(np.sum(everything @ query > wanted @ query + 1e-5))

        ranks = {
            SOURCE_RANK: rank(everything[own], result),
            "Source's rank after a random warp": rank(everything[own], warped),
        }
        if pair.probe.target:
            target = embed(network, read_walk(pair.probe.target.path, self.gallery.frames) > 0.5)
            ranks["Target's rank before"] = rank(target, source)
            ranks["Target's rank after"] = rank(target, result)
        return ranks


def _append(columns: dict[str, list[Any]], row: dict[str, Any]) -> None:
    for heading, value in row.items():
        columns[heading].append(value)


def _looks(pair: Pair) -> dict[str, float]:
    before, after = pair.before, pair.after
    with np.errstate(divide="ignore"):
        psnr = min(100, peak_signal_noise_ratio(before, after, data_range=1))
    looks = {
        "IoU": measures.mean_iou(masks_of(pair.source), masks_of(pair.result)),
        "PSNR": psnr,
        "SSIM": structural_similarity(before, after, data_range=1, channel_axis=0),
    }
    for count in (measures.specks, measures.flicker, measures.raggedness):
        name = count.__name__.capitalize()
        looks |= {f"{name} before": count(before > 0.5), f"{name} after": count(after > 0.5)}
    return looks
