"""The walkers that targets are drawn from."""

import json
from functools import cache
from importlib.resources import files

import numpy as np

from privkit_gait.walker.traits import SPREADS, Traits, draw_traits

_HEADER = {"format": "privkit-walkers", "version": 1}


@cache
def manifold() -> list[Traits]:
    file = files("privkit_manifolds") / "walkers" / "walkers.json"
    document = json.loads(file.read_bytes())
    return [dict(zip(document["traits"], row, strict=True)) for row in document["walkers"]]


def build_manifold(count: int = 512, seed: int = 7) -> str:
    """The file's text, with a line for each walker."""
    rng = np.random.default_rng(seed)
    rows = [json.dumps([round(v, 4) for v in draw_traits(rng).values()]) for _ in range(count)]
    head = json.dumps(_HEADER | {"traits": list(SPREADS)}).removesuffix("}")
    return head + ', "walkers": [\n' + ",\n".join(rows) + "\n]}\n"


if __name__ == "__main__":
    print(build_manifold(), end="")
