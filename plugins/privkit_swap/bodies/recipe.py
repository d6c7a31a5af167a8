"""The shipped manifold. `python -m privkit_swap.bodies.recipe FILE.manifold` rebuilds it."""

import hashlib
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import typer

from privkit import Manifold, Progress, load_backends, progress_display
from privkit_swap.bodies import vocabulary as words
from privkit_swap.roles import BODY_DESCRIBER, BodyDescriber

KIND = "bodies"
_SOURCE = "model-written descriptions of people who do not exist"
_BATCH = 32


def invent_people() -> list[words.Traits]:
    """Each activity has every gender, age and build once, and each other trait equally often."""
    figures = list(product(words.GENDERS, words.AGES, words.BUILDS))
    people = []
    for name, activity in words.ACTIVITIES.items():
        others = (activity.doings, words.SKINS, words.HAIRS, activity.outfits, words.COLOURS)
        dealt = [_dealt(values, len(figures), name) for values in others]
        for (gender, age, build), doing, *looks in zip(figures, *dealt, strict=True):
            people.append(words.Traits(name, doing, gender, age, build, *looks))
    return people


def _dealt(values: Sequence[str], count: int, salt: str) -> list[str]:
    """Shuffled by a hash, which unlike a random generator is the same in every release."""
    places = sorted(
        range(count), key=lambda place: hashlib.sha256(f"{salt}{values}{place}".encode()).digest()
    )
    return [values[place % len(values)] for place in places]


def embed_descriptions(
    entries: Sequence[Mapping[str, str]],
    describer: BodyDescriber,
    embedder: str,
    progress: Progress,
) -> Manifold:
    texts = [words.caption(entry["description"]) for entry in entries]
    rows = []
    for start in range(0, len(texts), _BATCH):
        progress(f"Embedding the descriptions of bodies with {embedder}", start / len(texts))
        rows.append(describer.embed_texts(texts[start : start + _BATCH]))
    arrays = {"embeddings": np.concatenate(rows).astype(np.float16)}
    return Manifold(kind=KIND, embedder=embedder, entries=entries, arrays=arrays, source=_SOURCE)


def shipped_entries() -> list[dict[str, str]]:
    return [person.entry("description") for person in invent_people()]


def main(output: Path) -> None:
    with progress_display() as progress:
        backends = load_backends(progress=progress)
        describer, embedder = backends.get(BODY_DESCRIBER), backends.name(BODY_DESCRIBER)
        manifold = embed_descriptions(shipped_entries(), describer, embedder, progress)
    manifold.save(output, force=True)


if __name__ == "__main__":
    typer.run(main)
