"""Where a measurement's values lie against their limit, as shapes for an SVG."""

import math
from collections import Counter
from dataclasses import dataclass
from statistics import median

from privkit._report.page.measures import Measure

WIDTH, HEIGHT = 300, 72
_BINS = 30
_STEP = WIDTH / _BINS
_MOST_DOTS = int(HEIGHT // _STEP)
_MOST_TICKS = 5


@dataclass(frozen=True)
class Pile:
    """The values in one bin, which all lie on one side of the limit."""

    x: float
    count: int
    passed: bool


@dataclass(frozen=True)
class Plot:
    measure: Measure
    piles: list[Pile]
    limit_x: float
    ticks: dict[str, float]
    median: float
    is_relative: bool
    """The limits differ, so each value is drawn less its own."""
    width, height, step = WIDTH, HEIGHT, _STEP

    @property
    def tallest(self) -> int:
        return max(pile.count for pile in self.piles)

    @property
    def has_dots(self) -> bool:
        """Few values are drawn one by one, and many as bars."""
        return self.tallest <= _MOST_DOTS


def plot_of(measure: Measure) -> Plot | None:
    is_relative = not measure.has_one_limit
    limit = 0.0 if is_relative else measure.worst.limit
    values = [check.value - check.limit * is_relative for check in measure.checks]
    values = [value for value in values if math.isfinite(value)]
    if not (values and math.isfinite(limit)):
        return None
    low, high = min(0, limit, *values), max(0, limit, *values)
    # Spare bins keep dots off the edges, and leave room beyond the limit.
    size = (high - low or 1) / (_BINS - 5)
    below = math.ceil((limit - low) / size) + 1

    def x_of(value: float) -> float:
        return round((below + (value - limit) / size) * _STEP, 1)

    # The limit is the edge of a bin, and a value that equals it passes.
    counts = Counter(math.ceil((value - limit) / size) for value in values)
    piles = [Pile((below + at - 0.5) * _STEP, n, at <= 0) for at, n in sorted(counts.items())]
    ticks = {f"{value:g}": x_of(value) for value in _round_numbers(low, high + 2 * size)}
    return Plot(measure, piles, x_of(limit), ticks, median(values), is_relative)


def _round_numbers(low: float, high: float) -> list[float]:
    least = (high - low) / _MOST_TICKS
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    return [step * each for each in range(math.ceil(low / step), math.floor(high / step) + 1)]
