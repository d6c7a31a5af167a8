"""Checks, grouped by what they measure."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from privkit._types.report import CheckRecord


@dataclass(frozen=True)
class Measure:
    """One measurement by one judge, on any number of people or files."""

    checks: list[CheckRecord]

    @cached_property
    def worst(self) -> CheckRecord:
        return max(self.checks, key=lambda check: (not check.passed, check.value - check.limit))

    @property
    def failures(self) -> int:
        return sum(not check.passed for check in self.checks)

    @property
    def has_one_limit(self) -> bool:
        return all(check.limit == self.worst.limit for check in self.checks)


def measures_of(checks: Iterable[CheckRecord]) -> list[Measure]:
    """Failures come first, and among equals the required ones."""
    groups: dict[tuple[object, ...], list[CheckRecord]] = {}
    for check in checks:
        key = check.check, check.what, check.required, check.backend, check.backend_took_part
        groups.setdefault(key, []).append(check)
    measures = map(Measure, groups.values())
    return sorted(measures, key=lambda each: (each.worst.passed, not each.worst.required))
