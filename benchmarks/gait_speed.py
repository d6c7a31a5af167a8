"""Time and memory of the gait protector, beside the paper's loop and on a long walk. Linux only."""

import multiprocessing
import resource
import statistics
import time
from typing import Any

import numpy as np

import privkit
from benchmarks.common import print_table
from privkit_gait.options import PAPER_OPTIONS
from privkit_gait.silhouettes.alignment import aligned
from privkit_gait.walker.render import render
from privkit_gait.walker.traits import Scene, draw_traits

ROUNDS = 5


def seconds(frames: int, **settings: Any) -> float:
    """With the choice of a target, and the audit."""
    rng = np.random.default_rng(0)
    walk = aligned(render(draw_traits(rng), Scene(90, faults=0.4), np.arange(frames * 1.0), rng))
    start = time.perf_counter()
    privkit.protect_array(walk, kind=privkit.Kind.SILHOUETTES, others="gait", seed=0, **settings)
    return time.perf_counter() - start


def peak_megabytes(frames: int) -> float:
    seconds(frames)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        short, long = (pool.apply(peak_megabytes, (frames,)) for frames in (30, 300))
    seconds(30)
    # In turn, so that a change in the machine's speed falls on all. The paper's loop gets no
    # audit, as a failed one would make it run twice.
    rounds = [
        (
            seconds(30),
            seconds(30, audit=False),
            seconds(30, options={"gait": PAPER_OPTIONS}, audit=False),
            seconds(300),
        )
        for _ in range(ROUNDS)
    ]
    names = ["30 frames", "30, no audit", "30, no audit, the paper's loop", "300 frames"]
    times = [f"{statistics.median(each):.2f}" for each in zip(*rounds, strict=True)]
    memory = [f"{short:.0f}", "", "", f"{long:.0f}"]
    print_table([["", "Seconds", "Peak MB"], *zip(names, times, memory, strict=True)])


if __name__ == "__main__":
    main()
