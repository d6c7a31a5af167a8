"""`privkit gait evaluate` as a lab would run it: attackers, ablations and a stand-in classifier."""

import argparse
import shutil
import subprocess
import sys
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import numpy as np

from benchmarks import casia
from benchmarks.gait import JUDGES, TARGETS
from privkit_gait.training.clinic import patients

FOLDER = casia.FOLDER / "release"
_PATIENTS = 90
_ONLY_ATTACKERS = ("--same-target-per-subject", "--no-ablations", "--probes=4")
ON_CASIA = {
    **{name: (*_ONLY_ATTACKERS, f"--strength={name}") for name in ("high", "medium", "low")},
    "ablations": (
        "--no-attackers",
        "--probes=30",
        "--frames=30",
        *(f"--target-subject={t}" for t in TARGETS),
    ),
}
ON_PATIENTS = {"clinic": (), "clinic-held": ("--set=gait.hold=lean,trunk,steps",)}


def _privkit(*words: object) -> None:
    subprocess.run([sys.executable, "-m", "privkit", "gait", *map(str, words)], check=True)


def _evaluate(name: str, tree: object, judges: Sequence[str], *flags: str) -> None:
    for judge in judges:
        casia.recognizer(judge)
    _privkit(
        *("evaluate", tree, "-o", FOLDER / name, "--work", FOLDER / f"{name}-work", "--force"),
        *(f"--judge={casia.FOLDER / judge}.safetensors" for judge in judges),
        *flags,
    )


def tree_of(name: str) -> Path:
    """Two runs take the side view and one probe for each subject, for a third of the time."""
    whole, side = casia.tree(casia.TEST_SUBJECTS), FOLDER / "side-view"
    if name not in ("medium", "low"):
        return whole
    for subject, probe in zip(sorted(whole.iterdir()), cycle(("nm-05", "bg-01", "cl-01"))):
        for path in (*subject.glob("nm-0[1-4]/090.npy"), *subject.glob(f"{probe}/090.npy")):
            (side / path.relative_to(whole)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, side / path.relative_to(whole))
    return side


def _on_patients(name: str) -> None:
    """The classifier has seen none of these walkers, and takes no part in protecting."""
    _privkit("train", "gait-clinic", "-o", FOLDER)
    for condition, walk in patients(_PATIENTS, seed=1):
        path = FOLDER / "patients" / walk.subject / condition / "walk.npy"
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            np.save(path, walk.frames())
    flags = ("--unlabelled", "--no-ablations", f"--classifier={FOLDER}/gait-clinic.safetensors")
    _evaluate(name, FOLDER / "patients", JUDGES, *flags, *ON_PATIENTS[name])


def main() -> None:
    names = [*ON_CASIA, *ON_PATIENTS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", action="append", choices=names, help="default: all of them")
    for name in parser.parse_args().run or names:
        if name in ON_CASIA:
            _evaluate(name, tree_of(name), JUDGES, *ON_CASIA[name])
        else:
            _on_patients(name)


if __name__ == "__main__":
    main()
