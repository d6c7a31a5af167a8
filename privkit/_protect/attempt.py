"""One try at an input: its randomness, and what earlier tries taught."""

import hashlib
from dataclasses import dataclass, replace
from typing import Self

from privkit._types.dataset import Origin
from privkit._types.report import Result, Status


@dataclass(frozen=True)
class Attempt:
    own_seed: int
    subject_seed: int
    number: int = 0
    failed_before: frozenset[int] = frozenset()
    """Those for whom a required check failed in an earlier attempt."""
    has_added_missed: bool = False
    """People whom the second search finds are added once. Any more withhold the output."""

    @classmethod
    def first(cls, run_seed: int, origin: Origin) -> Self:
        """Its seeds go by the input's own name, so no output depends on the rest of a batch."""
        return cls(_derived(run_seed, origin.name), _derived(run_seed, f"/{origin.subject}"))

    def with_missed_added(self) -> Self:
        return replace(self, has_added_missed=True)

    def after(self, result: Result, most: int) -> Self | None:
        """The next one, if this one's output was withheld and there may be `most` in all."""
        if result.status != Status.WITHHELD or self.number + 1 >= most:
            return None
        failed = (each.person for each in result.checks if each.required and not each.passed)
        return replace(
            self,
            number=self.number + 1,
            failed_before=self.failed_before.union(filter(None, failed)),
            has_added_missed=False,
        )


def _derived(seed: int, name: str) -> int:
    text = f"{seed}/{name}"
    return int.from_bytes(hashlib.sha256(text.encode(errors="backslashreplace")).digest())
