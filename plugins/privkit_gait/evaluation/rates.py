"""Shares of probes, with intervals that allow for a subject's probes being alike."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import BaseModel

_Z_95 = 1.96


class Rate(BaseModel):
    count: int
    total: int
    low: float
    high: float

    @classmethod
    def of(cls, hits: Sequence[bool], subjects: Sequence[str]) -> Self:
        """Wilson's 95% interval, with the sample shrunk by the design effect of the subjects."""
        total, share = len(hits), float(np.mean(hits))
        groups = np.unique(subjects, return_inverse=True)[1]
        residuals = np.bincount(groups, np.asarray(hits) - share)
        spread = residuals @ residuals * len(residuals) / max(1, len(residuals) - 1)
        effect = float(spread) / (total * share * (1 - share)) if 0 < share < 1 else 1
        pull = _Z_95**2 * max(1, effect) / total
        middle = (share + pull / 2) / (1 + pull)
        half = float(np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull))
        return cls(
            count=sum(hits), total=total, low=max(0, middle - half), high=min(1, middle + half)
        )

    @property
    def share(self) -> float:
        return self.count / self.total

    def __str__(self) -> str:
        likely = f"{100 * self.low:.0f} to {self.high:.0%}"
        return f"{self.count} of {self.total} ({self.share:.1%}, likely {likely})"
