"""A whole sequence: onto the canvas, changed stretch by stretch, and back into its frames."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np
import torch

from privkit import Clip, Frame, PrivkitError, Task
from privkit_gait.method.clean import clean_latent
from privkit_gait.method.paper import contour_pgd, plain_latent
from privkit_gait.method.problem import Problem
from privkit_gait.method.targets import Target
from privkit_gait.options import GaitOptions
from privkit_gait.roles import SURROGATE
from privkit_gait.silhouettes.alignment import (
    HEIGHT,
    WIDTH,
    Floats,
    Placement,
    from_canvas,
    is_aligned,
    masks_of,
    middle,
    to_canvas,
)
from privkit_gait.silhouettes.figure import shows_two

_WIDEST = 100
_MARGIN = 3
_LONGEST_STRETCH = {"clean": 120, "paper": 30}
_OVERLAP = 8


def protect_sequence(task: Task, options: GaitOptions, target: Target) -> Iterator[Frame]:
    canvases, places = _onto_canvas(task.clip)
    if shows_two(masks_of(task.clip)):
        raise PrivkitError("The frames show two figures. Give each person a sequence of their own.")
    depths = _change(canvases, task, options, target)
    for frame in task.clip:
        body = np.zeros(frame.pixels.shape[:2], bool)
        if frame.index in places:
            # Drawn from the canvas alone, so that no finer detail of the source survives.
            body = from_canvas(
                next(depths), places[frame.index], (task.clip.height, task.clip.width)
            )
        yield frame.with_pixels(np.repeat(body[..., None] * np.uint8(255), 3, axis=2))


def _onto_canvas(clip: Clip) -> tuple[Floats, dict[int, Placement]]:
    """The frames that are not blank, on a canvas just wide enough for the longest stride."""
    as_stored, widest = is_aligned(clip), _WIDEST
    if as_stored:
        widest = clip.width
    canvases, places = [], {}
    for index, mask in enumerate(masks_of(clip)):
        if mask.any():
            canvas, places[index] = (
                (mask, Placement(0, clip.width / 2, 1)) if as_stored else to_canvas(mask, widest)
            )
            canvases.append(canvas.astype(np.float16))
    stack = np.stack(canvases)
    columns = np.flatnonzero(stack.any(axis=(0, 1)))
    reach = np.abs(columns + 0.5 - widest / 2).max(initial=0) + _MARGIN
    width = int(np.clip(4 * math.ceil(reach / 2), WIDTH, widest))
    return stack[..., middle(widest, width)].astype(np.float32), places


def _change(canvases: Floats, task: Task, options: GaitOptions, target: Target) -> Iterator[Floats]:
    """Each stretch is optimized alone, and fades into the next where they overlap."""
    is_clean = options.recipe == "clean" and options.method != "contour"
    solve = (
        clean_latent if is_clean else contour_pgd if options.method == "contour" else plain_latent
    )
    count = math.ceil(len(canvases) / _LONGEST_STRETCH["clean" if is_clean else "paper"])
    edges = np.linspace(0, len(canvases), count + 1).round().astype(int)
    fade = np.linspace(0, 1, _OVERLAP + 2, dtype=np.float32)[1:-1, None, None]
    tail = np.empty((0, HEIGHT, canvases.shape[2]), np.float32)
    for number, (start, stop) in enumerate(pairwise(edges)):
        stretch = canvases[start : stop + _OVERLAP]
        seen = torch.tensor(stretch[..., middle(stretch.shape[2])] > 0.5).float()
        walk, *foils = target(seen)
        problem = Problem(
            coverage=stretch,
            target=walk,
            foil=foils[0] if foils else None,
            scatter=options.scattering(task.attempt),
            push=options.push(task.attempt),
            surrogates=list(task.backends.all(SURROGATE).values()),
            options=options,
            backends=task.backends,
            rng=task.rng,
            progress=partial(_report, task, number, count),
        )
        depths = solve(problem)
        if len(tail):
            depths[:_OVERLAP] = fade * depths[:_OVERLAP] + (1 - fade) * tail
        yield from depths[: stop - start]
        tail = depths[stop - start :]


def _report(task: Task, stretch: int, stretches: int, done: float) -> None:
    task.progress("Changing the walk", (stretch + done) / stretches)
