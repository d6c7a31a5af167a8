"""What the audit measured, with a video's many frames brought down to the worst."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from privkit._types.check import Measurement


@dataclass
class Finding:
    check: str
    measured: Measurement
    failed_frames: list[int] = field(default_factory=list)
    frames_searched: int | None = None
    """For a search that leaves out some frames, how many it looked at."""
    caused_by: Sequence[int] = ()
    """The people whose treatment made it fail, if that is known, the worst first."""


def findings_of(check: str, measurements: Iterable[Measurement]) -> list[Finding]:
    findings: dict[object, Finding] = {}
    for count, new in enumerate(measurements):
        for number in (new.value, new.limit, new.before or 0):
            if not math.isfinite(number):
                raise ValueError(f"it measured {number}")
        same = (new.what, new.where, new.person, new.backend, new.required)
        key = count if new.frame is None else same
        finding = findings.setdefault(key, Finding(check, new))
        finding.measured = max(finding.measured, new, key=lambda each: each.value - each.limit)
        if new.frame is not None and new.value > new.limit:
            finding.failed_frames.append(new.frame)
    return list(findings.values())


def stretches(frames: Iterable[int]) -> list[tuple[int, int]]:
    """The first and the last of each run of consecutive frames."""
    indices = set(frames)
    firsts = sorted(index for index in indices if index - 1 not in indices)
    lasts = sorted(index for index in indices if index + 1 not in indices)
    return list(zip(firsts, lasts, strict=True))
