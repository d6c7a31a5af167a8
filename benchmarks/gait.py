"""Whether recognizers trained on CASIA-B still know people after `privkit gait protect`."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import privkit
from benchmarks import casia
from benchmarks.common import share
from privkit_gait.evaluation.report.table import markdown
from privkit_gait.evaluation.scoring.gallery import Gallery
from privkit_gait.evaluation.scoring.study import Study
from privkit_gait.evaluation.walks.outputs import Workshop
from privkit_gait.evaluation.walks.pairs import Output
from privkit_gait.evaluation.walks.tree import Tree
from privkit_gait.options import PAPER_OPTIONS
from privkit_gait.recognition.calibration import calibrate
from privkit_gait.recognition.embedding import embed
from privkit_gait.roles import AUDITOR
from privkit_gait.silhouettes.alignment import Masks, aligned, masks_of

PROBES, TARGETS = 120, ("102", "103")
JUDGES = ("judge-residual", "judge-motion", "judge-gei")
# Whether the targets are real people, and the settings.
RUNS: dict[str, tuple[bool, dict[str, Any]]] = {
    "real-targets": (True, {}),
    "synthetic-targets": (False, {}),
    "paper-loop": (True, {"options": PAPER_OPTIONS, "settings": {"audit": False}}),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", action="append", choices=RUNS, help="default: all of them")
    names = parser.parse_args().run or RUNS
    tree = Tree(casia.tree(casia.TEST_SUBJECTS), "nm-0[1-4]")
    with privkit.progress_display() as progress:
        runs = {}
        for name in names:
            (is_real, settings), rng = RUNS[name], np.random.default_rng(0)
            probes = tree.draw_pairs(PROBES, TARGETS, rng) if is_real else tree.draw(PROBES, rng)
            workshop = Workshop(folder=casia.FOLDER / name, progress=progress, **settings)
            runs[name] = workshop.protect(probes)
        judges = {name: casia.recognizer(name) for name in JUDGES}
        study = Study(Gallery(tree.gallery, judges, progress), progress)
        for name, outputs in runs.items():
            evaluation = study.evaluate(outputs)
            print(name, *markdown(evaluation), "", sep="\n", flush=True)
        print_audit(tree, runs)


def print_audit(tree: Tree, runs: dict[str, list[Output]]) -> None:
    """The required check under the shipped limit, and under the one that this tree would set."""
    auditor = privkit.load_backends().get(AUDITOR)
    embeddings = np.stack([embed(auditor, _walk(entry.path)) for entry in tree.gallery])
    calibration = calibrate(embeddings, [entry.subject for entry in tree.gallery])
    assert calibration
    assert auditor.threshold
    for name, outputs in runs.items():
        sources = [embed(auditor, _walk(each.probe.source.path)) for each in outputs]
        candidates: dict[str, Sequence[Masks]] = {
            "protected": [_walk(each.path) for each in outputs],
            "unchanged": [_walk(each.probe.source.path) for each in outputs],
        }
        for kind, walks in candidates.items():
            scores = np.sum(np.multiply(sources, [embed(auditor, walk) for walk in walks]), axis=1)
            for limit in (auditor.threshold, calibration.threshold):
                passed = share(int(np.sum(scores <= limit)), len(scores))
                print(f"{name}, {kind}: {passed} pass at {limit:.3f}")


def _walk(path: Path) -> Masks:
    return aligned(masks_of(privkit.read_sequence(path)))


if __name__ == "__main__":
    main()
