"""Which of a plan's entries belongs to a file. Entries for other files are left as they are."""

import os
from contextlib import suppress
from pathlib import Path

from privkit import Plan, PlannedInput, UsageError, match_plan


def known_entry(plan: Plan, source: Path, digest: str) -> PlannedInput | None:
    """None also where copies have different choices, so that this one is searched anew."""
    with suppress(UsageError):
        return match_plan(plan, source, digest=digest)
    return None


def with_entry(plan: Plan, source: Path, entry: PlannedInput) -> Plan:
    """A file that moved takes its entry along. A copy gets one of its own."""
    own = entry.model_copy(update={"file": str(source)})

    def is_replaced(each: PlannedInput) -> bool:
        has_moved = each == entry and not os.path.lexists(each.file)
        return has_moved or (each.sha256.lower() == own.sha256.lower() and _names(each, source))

    inputs = [each for each in plan.inputs if not is_replaced(each)]
    place = next((at for at, each in enumerate(plan.inputs) if is_replaced(each)), len(inputs))
    inputs.insert(place, own)
    failed = {file: reason for file, reason in plan.failed.items() if file != own.file}
    return plan.model_copy(update={"inputs": inputs, "failed": failed})


def with_failure(plan: Plan, source: Path, reason: str) -> Plan:
    return plan.model_copy(update={"failed": {**plan.failed, str(source): reason}})


def has_other_version(plan: Plan, source: Path, digest: str) -> bool:
    return any(each.file == str(source) and each.sha256.lower() != digest for each in plan.inputs)


def _names(entry: PlannedInput, source: Path) -> bool:
    return os.path.realpath(entry.file) == os.path.realpath(source)
