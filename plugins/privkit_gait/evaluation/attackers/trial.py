"""Sets every attacker on one panel of walks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from privkit import Progress
from privkit_gait.evaluation.attackers import plain
from privkit_gait.evaluation.attackers.material import Changed, Material, Seen
from privkit_gait.evaluation.attackers.retrained import ARCHITECTURES, retrained, training_walks
from privkit_gait.evaluation.rates import Rate
from privkit_gait.evaluation.results import Attack, Attacks
from privkit_gait.evaluation.walks.outputs import Workshop
from privkit_gait.evaluation.walks.pairs import Output, pairs_of
from privkit_gait.evaluation.walks.tree import Panel, Probe
from privkit_gait.recognition.embedding import embed
from privkit_gait.recognition.linear import SUMMARIES, likeness
from privkit_gait.roles import Recognizer
from privkit_gait.silhouettes.alignment import Floats
from privkit_gait.silhouettes.measures import mean_iou
from privkit_gait.training.loop import Run

STEPS_FOR_EACH_SUBJECT = 20
AVERAGED = "Averages a subject's walks"
REPROTECTED = "Protects the gallery too"
RETRAINED = "Trains on privkit's outputs"


def attack(
    panel: Panel,
    released: Sequence[Output],
    workshop: Workshop,
    judges: Mapping[str, Recognizer],
    run: Run,
) -> Attacks:
    """`released` are the panel's probes. `workshop` has the settings and a seed of their own."""
    own = workshop.varied("the attacker's gallery")
    own = replace(own, settings={**own.settings, "audit": False})
    reprotected = own.as_one_tree([Probe(entry) for entry in panel.to_protect])
    material = Material(
        [Changed.of(each) for each in released],
        [Seen.of(entry) for entry in panel.enrolled],
        [Changed.of(each) for each in reprotected],
    )
    results = [each for name in judges for each in _with_judge(material, name, judges[name])]
    results.sort(key=lambda each: each.attacker)
    run = replace(run, steps=STEPS_FOR_EACH_SUBJECT * len(panel.groups))
    results += [
        *_with_own_recognizers(material, run),
        *_with_lda(material),
        *_with_plain_measures(material),
    ]
    return Attacks(
        subjects=len(panel.groups),
        views=sorted({entry.view for entry in panel.enrolled}),
        iou=_iou(released, workshop.progress),
        own_iou=_iou(reprotected, workshop.progress),
        published=Rate.of(
            [each.published for each in released], [each.probe.source.subject for each in released]
        ),
        results=results,
    )


def _iou(outputs: Sequence[Output], progress: Progress) -> float:
    pairs = pairs_of(outputs, progress, "Comparing shapes")
    return float(np.mean([mean_iou(each.before > 0.5, each.after > 0.5) for each in pairs]))


@dataclass(frozen=True)
class _Embedded:
    vectors: Floats
    subjects: Sequence[str]

    def averaged(self) -> "_Embedded":
        names, rows = np.unique(self.subjects, return_inverse=True)
        sums = [self.vectors[rows == row].sum(axis=0) for row in range(len(names))]
        return _Embedded(np.stack(sums), names.tolist())

    def rank_1(self, gallery: "_Embedded") -> Rate:
        nearest = (self.vectors @ gallery.vectors.T).argmax(axis=1)
        return _rate([gallery.subjects[index] for index in nearest], self.subjects)


def _embedded(recognizer: Recognizer, walks: Sequence[Seen]) -> _Embedded:
    vectors = np.stack([embed(recognizer, each.frames) for each in walks])
    return _Embedded(vectors, [each.walk.subject for each in walks])


def _sides(changed: Sequence[Changed]) -> tuple[list[Seen], list[Seen]]:
    return [each.before for each in changed], [each.after for each in changed]


def _rate(named: Sequence[str], truth: Sequence[str]) -> Rate:
    return Rate.of([one == other for one, other in zip(named, truth, strict=True)], truth)


def _with_judge(material: Material, name: str, judge: Recognizer) -> Iterator[Attack]:
    seen_by = partial(_embedded, judge)
    clean = seen_by(material.enrolled)
    probes = [seen_by(side) for side in _sides(material.released)]
    galleries = [seen_by(side) for side in _sides(material.reprotected)]
    averages = [each.averaged() for each in probes]
    for attacker, queries, enrolled in (
        ("Adapts nothing", probes, [clean, clean]),
        (AVERAGED, averages, [clean, clean]),
        (REPROTECTED, probes, galleries),
        (f"{REPROTECTED}, and averages", averages, galleries),
    ):
        before, after = map(_Embedded.rank_1, queries, enrolled)
        yield Attack(attacker=attacker, recognizer=name, before=before, after=after)


def _with_own_recognizers(material: Material, run: Run) -> Iterator[Attack]:
    corpus = training_walks(material, np.random.default_rng(run.seed))
    known = [*material.enrolled, *_sides(material.reprotected)[1]]
    for architecture in ARCHITECTURES:
        seen_by = partial(_embedded, retrained(architecture, corpus, run))
        gallery, probes = seen_by(known), [seen_by(side) for side in _sides(material.released)]
        for attacker, queries in (
            (RETRAINED, probes),
            (f"{RETRAINED}, and averages", [each.averaged() for each in probes]),
        ):
            before, after = (each.rank_1(gallery) for each in queries)
            name = f"their own, like gait-{architecture}"
            yield Attack(attacker=attacker, recognizer=name, before=before, after=after)


def _with_lda(material: Material) -> Iterator[Attack]:
    """Each side is attacked with a gallery of its own kind, clean or protected."""
    truth = [each.before.walk.subject for each in material.released]
    known = [each.before.walk.subject for each in material.reprotected]
    names, (people, rows) = np.unique(known), np.unique(truth, return_inverse=True)
    for name, summary in SUMMARIES.items():
        single, averaged = [], []
        for gallery, probes in zip(
            _sides(material.reprotected), _sides(material.released), strict=True
        ):
            tables = [
                np.stack([summary(each.frames) for each in side]) for side in (gallery, probes)
            ]
            scores = likeness(tables[0], known, tables[1])
            sums = np.stack([scores[rows == row].sum(axis=0) for row in range(len(people))])
            single.append(_rate(names[scores.argmax(axis=1)].tolist(), truth))
            averaged.append(_rate(names[sums.argmax(axis=1)].tolist(), people.tolist()))
        for attacker, (before, after) in (
            (RETRAINED, single),
            (f"{RETRAINED}, and averages", averaged),
        ):
            yield Attack(attacker=attacker, recognizer=f"LDA on {name}", before=before, after=after)


def _with_plain_measures(material: Material) -> Iterator[Attack]:
    truth = [each.before.walk.subject for each in material.released]
    for with_body, name in ((False, "cadence, stride and lean"), (True, "those and proportions")):
        before, after = (
            _rate(plain.identify(material, side, with_body=with_body), truth)
            for side in _sides(material.released)
        )
        yield Attack(attacker="Takes plain measures", recognizer=name, before=before, after=after)
