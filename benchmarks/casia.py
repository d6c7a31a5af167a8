"""CASIA-B as the gait benchmarks use it, and the recognizers that are trained on it."""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import privkit
from benchmarks.common import RESULTS
from privkit_gait.networks.backends import NetworkRecognizer, load_backend
from privkit_gait.networks.files import Card, to_bytes
from privkit_gait.training.corpus import Walk
from privkit_gait.training.loop import Run
from privkit_gait.training.recipes import arguments_of, fit_network

FOLDER = RESULTS / "gait"
TEST_SUBJECTS, TUNING_SUBJECTS = range(75, 125), range(51, 75)
# Architecture, steps, and the last subject trained on. Settings are chosen on the tuners alone.
RECOGNIZERS = {
    "judge-residual": ("residual", 2700, 74),
    "judge-motion": ("motion", 2700, 74),
    "judge-gei": ("gei", 0, 74),
    "tuner-motion": ("motion", 600, 50),
    "tuner-gei": ("gei", 0, 50),
}


def walks(subjects: range) -> Iterator[tuple[str, Walk]]:
    """Each with its condition."""
    files = sorted(Path(os.environ.get("PRIVKIT_TEST_DATA", ""), "gait", "casia_b").glob("*.npz"))
    if not files:
        raise SystemExit("Set PRIVKIT_TEST_DATA to a folder that holds gait/casia_b.")
    for file in files:
        if int(file.stem) in subjects:
            for key, packed in np.load(file).items():
                condition, view = key.split("_")
                frames = np.unpackbits(packed, axis=1).view(bool)
                if frames.any():
                    yield condition, Walk.of(file.stem, view, frames)


def tree(subjects: range) -> Path:
    """The subjects as a user would hold them: SUBJECT/CONDITION/VIEW.npy."""
    root = FOLDER / f"casia-{subjects[0]}-{subjects[-1]}"
    if not root.exists():
        partial = root.with_suffix(".partial")
        for condition, walk in walks(subjects):
            path = partial / walk.subject / condition / f"{walk.view}.npy"
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, walk.frames())
        partial.rename(root)
    return root


def recognizer(name: str) -> NetworkRecognizer:
    """Trained on first use."""
    path, hardware = FOLDER / f"{name}.safetensors", privkit.choose_device("auto")
    if not path.exists():
        architecture, steps, last = RECOGNIZERS[name]
        FOLDER.mkdir(parents=True, exist_ok=True)
        corpus = [walk for _, walk in walks(range(1, last + 1))]
        with privkit.progress_display() as progress:
            run = Run(last, steps, *hardware, path.with_suffix(".pt"), progress)
            network = fit_network(architecture, corpus, run)
        card = {"architecture": architecture, "arguments": arguments_of(network), "steps": steps}
        card |= {"data": f"CASIA-B 001-{last:03d}", "seed": last}
        path.write_bytes(to_bytes(network, Card.model_validate(card)))
    loaded = load_backend(path, *hardware)
    assert isinstance(loaded, NetworkRecognizer)
    return loaded


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=RECOGNIZERS)
    for each in parser.parse_args().names:
        recognizer(each)
