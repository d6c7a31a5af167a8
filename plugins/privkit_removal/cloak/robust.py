"""The default attack. It works on random crops and sizes, and then on the likeliest uploads."""

from collections.abc import Sequence

import numpy as np

from privkit import Progress
from privkit_removal.cloak.descent import MARGIN, Descent
from privkit_removal.cloak.opponents import Finding, Opponent
from privkit_removal.cloak.options import CloakOptions
from privkit_removal.cloak.problem import Problem, Solution

# The steps on random views, and how many of them pass between two of a slow model's.
_PLANS = {"quick": (16, 1), "normal": (32, 4), "thorough": (100, 2)}
_SCALES = (1.0, 0.5)
# After this many more steps, only the picture at its own size has to pass.
_PATIENCE = 14
_PRESSURE_FROM, _PRESSURE_STEP = 10, 0.04
# The older a reading of one upload size, the less it is trusted: this much for each step.
_STALENESS = 0.4


def robust_attack(
    problem: Problem,
    options: CloakOptions,
    rng: np.random.Generator,
    progress: Progress,
    start: Solution | None = None,
) -> Solution:
    # Noise from the last frame is tested just once, so it must be further below.
    if start and options.early_stop and problem.is_hidden(start.noise, options.budget, 2 * MARGIN):
        return start
    everyone: list[Opponent] = [
        Finding(each, problem.targets, options.zoom) for each in problem.detectors
    ]
    everyone += filter(None, [problem.recognizing])
    small = [each for each in everyone if not each.is_slow]
    descent, (planned, spacing) = (
        Descent(problem, options.budget, rng, start),
        _PLANS[options.effort],
    )
    planned = (
        0 if start else min(planned, options.steps // 2 if options.early_stop else options.steps)
    )
    for step in range(0, planned, 1 if small else spacing):
        progress("Cloaking", step / (planned + _PATIENCE))
        descent.step((small if step % spacing else everyone, None))

    # Beside a slow model, the small ones can go on with random views at little cost.
    beside: Sequence[Opponent] = small if len(small) < len(everyone) else ()
    readings = dict.fromkeys(_SCALES[:1] if start else _SCALES, np.inf)
    for step in range(options.steps - descent.steps):
        progress("Cloaking", (planned + min(step, _PATIENCE)) / (planned + _PATIENCE))
        if step == _PATIENCE:
            readings = {1.0: readings[1.0]}
        if step >= _PRESSURE_FROM:
            descent.pressure = min(1, descent.pressure + _PRESSURE_STEP)
        # The step goes to whichever size shows the people most. Each JPEG is new to the noise, so
        # a step also tests it for free.
        scale, tested = max(readings, key=readings.__getitem__), descent.noise
        excess = descent.step((everyone, scale), (beside, None))
        readings = {each: old + _STALENESS for each, old in readings.items()} | {scale: excess}
        if options.early_stop and max(readings.values()) < -MARGIN:
            if problem.is_hidden(tested, options.budget, MARGIN):
                return Solution(tested, descent.pressure)
            readings[1.0] = np.inf
    return Solution(descent.noise, descent.pressure)
