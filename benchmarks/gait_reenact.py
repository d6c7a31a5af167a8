"""What attackers who own privkit make of CASIA-B, and what each held measure costs."""

import argparse
import time
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure

import privkit
from benchmarks import casia
from benchmarks.common import Record, print_table, recorded
from privkit import Kind
from privkit_gait.options import GaitOptions
from privkit_gait.reenact.held import MEASURES, measures_in
from privkit_gait.release.attack import attack, summary_of
from privkit_gait.roles import CLASSIFIER, JUDGE
from privkit_gait.silhouettes.alignment import Masks
from privkit_gait.training.clinic import CLASSES, patients

_OWN, _RELEASED = ("nm-01", "nm-02", "nm-03", "nm-04"), ("nm-05", "nm-06", "bg-01", "cl-01")
_FIVE = ("cadence", "step-length", "lean", "asymmetry", "arm-swing")
RUNS: dict[str, dict[str, Any] | None] = {
    "unprotected": None,
    "reenact": {"method": "reenact"},
    **{name: {"method": "reenact", "hold": name} for name in _FIVE},
    "cadence,step-length,lean": {"method": "reenact", "hold": "cadence,step-length,lean"},
    "latent-high": {"strength": "high", "scatter": 2},
}


@cache
def _walks(view: str, subjects: range) -> dict[tuple[str, str], Masks]:
    every = ((c, w) for c, w in casia.walks(subjects) if w.view == view and len(w) >= 24)
    return {(walk.subject, condition): walk.frames() for condition, walk in every}


def _protected(walk: Masks, options: dict[str, Any] | None, seed: int, **more: Any) -> Masks:
    if options is None:
        return walk
    settings = {"kind": Kind.SILHOUETTES, "others": "gait", "audit": False, **more}
    return np.asarray(
        privkit.protect_array(walk, options={"gait": options}, seed=seed, **settings)[0]
    )


def _values(walk: Masks, names: tuple[str, ...]) -> np.ndarray:
    frames, backends = torch.tensor(walk).float(), privkit.load_backends()
    return np.concatenate([MEASURES[name].read(frames, backends) for name in names])


def _release(run: str, asked: argparse.Namespace, seed: Path, _: Path) -> Record:
    subjects = casia.TUNING_SUBJECTS if asked.tuning else casia.TEST_SUBJECTS
    walks, options = _walks(asked.view, subjects), RUNS[run]
    people = sorted({s for s, c in walks if c in _OWN} & {s for s, c in walks if c in _RELEASED})
    rng, judge = np.random.default_rng(int(seed.name)), privkit.load_backends().get(JUDGE)

    def side(conditions: tuple[str, ...]) -> Iterator[tuple[str, Masks, Masks]]:
        for key in (
            (s, c) for s in people[: asked.subjects] for c in conditions if (s, c) in walks
        ):
            before = walks[key][-(asked.frames or 0) :]
            yield key[0], before, _protected(before, options, int(rng.integers(2**31)))

    start = time.process_time()
    own, released = list(side(_OWN)), list(side(_RELEASED[: asked.walks]))
    seconds = (time.process_time() - start) / sum(len(each[1]) for each in own + released) * 30
    summaries = [[summary_of(s, after, judge) for s, _, after in each] for each in (own, released)]
    outcome = attack([(summaries[0], summaries[1])])
    errors = [np.abs(_values(a, _FIVE) - _values(b, _FIVE)) for _, a, b in released]
    record = {name: rate.share for name, rate in outcome.rates.items()}
    known, truth = ([each[0] for each in part] for part in (own, released))
    names = np.unique(known)
    usual = np.array([np.mean([len(each[1]) for each in own if each[0] == n]) for n in names])
    nearest = [names[np.abs(usual - len(each[1])).argmin()] for each in released]
    record["Counts the frames"] = float(np.mean(np.equal(nearest, truth)))
    if held := tuple(measures_in(GaitOptions(**(options or {})))):
        tables = [np.array([_values(each[1], held) for each in part]) for part in (own, released)]
        scale = tables[0].std(axis=0)
        centres = np.array([np.median(tables[0][np.equal(known, n)], axis=0) for n in names])
        apart = np.abs((tables[1][:, None] - centres) / scale).sum(axis=2)
        record["The held measures of the source alone"] = float(
            np.mean(names[apart.argmin(1)] == truth)
        )
    return {"rates": record, "errors": np.median(errors, axis=0).tolist(), "seconds": seconds}


def attackers(asked: argparse.Namespace) -> None:
    points = {}
    for run in asked.run or RUNS:
        name = f"gait/{run}-{asked.view}-{asked.subjects}-{asked.frames}" + "-tuning" * asked.tuning
        records = [
            recorded(name, Path(str(seed)), partial(_release, run, asked))
            for seed in range(asked.releases)
        ]
        rates = {
            n: float(np.mean([each["rates"][n] for each in records])) for n in records[0]["rates"]
        }
        errors = np.mean([each["errors"] for each in records], axis=0)
        print_table([[run, "Rank-1"], *([n, f"{rate:.1%}"] for n, rate in rates.items())])
        print("Median errors:", dict(zip(_FIVE, errors.round(3).tolist(), strict=True)))
        print(f"CPU seconds for 30 frames: {records[0]['seconds']:.2f}\n")
        points[run] = errors, max(rate for n, rate in rates.items() if n.startswith("Trained"))
    if "reenact" in points and len(points) > 2:
        _plot(points)


def _plot(points: dict[str, tuple[np.ndarray, float]]) -> None:
    figure = Figure((7, 4.2), dpi=110, layout="constrained")
    axes = figure.subplots()
    for run, (errors, rate) in points.items():
        kept = 100 * (1 - errors / points["reenact"][0]).clip(0).mean()
        axes.plot(kept, 100 * rate, "o", color="#2f6f9f")
        axes.annotate(
            "nothing held" if run == "reenact" else run,
            (kept, 100 * rate),
            (5, 3),
            textcoords="offset points",
            size=8,
        )
    axes.axhline(100 / 32, color="0.4", linestyle=":")
    axes.set(
        xlabel="How much of five measures survives (%)",
        ylabel="Named by the best attacker (%)",
        ylim=(0, None),
    )
    axes.margins(x=0.2)
    figure.savefig(casia.FOLDER / "holds.png")


def clinic(classifier: Path) -> None:
    """The stand-in classifier has seen none of these walkers."""
    use = {"gait-classifier": str(classifier)}
    model, cohort = privkit.load_backends(use=use).get(CLASSIFIER), list(patients(90, seed=1))
    for hold in (None, "none", "cadence,asymmetry,trunk", "classifier"):
        options, right = hold and {"method": "reenact", "hold": hold}, 0
        for seed, (condition, walk) in enumerate(cohort):
            after = torch.tensor(_protected(walk.frames(), options or None, seed, use=use)).float()
            right += CLASSES[int(model.logits(after[None]).argmax())] == condition
        print(f"{'unprotected' if hold is None else f'holding {hold}'}: {right} of {len(cohort)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", action="append", choices=RUNS, help="default: all of them")
    parser.add_argument("--view", default="090")
    parser.add_argument("--releases", type=int, default=1)
    parser.add_argument("--subjects", type=int, default=32)
    parser.add_argument("--walks", type=int, default=4, help="released, for each subject")
    parser.add_argument("--frames", type=int, help="take only the last so many of each walk")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--clinic", type=Path, help="the file of 'gait train gait-clinic'")
    arguments = parser.parse_args()
    clinic(arguments.clinic) if arguments.clinic else attackers(arguments)
