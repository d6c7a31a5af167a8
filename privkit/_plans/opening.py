"""A plan as a caller gives it: a file, or an object that may have been changed by hand."""

import os
from dataclasses import replace
from pathlib import Path

from privkit._types.plan import Plan, checked_plan
from privkit._types.settings import Settings


def open_plan(
    plan: Plan | str | os.PathLike[str] | None, settings: Settings
) -> tuple[Plan | None, Settings]:
    """The settings come back with the plan's `others`, unless they have their own."""
    if plan is None:
        return None, settings
    opened = (
        checked_plan(plan.model_dump(warnings=False), "The plan", Path())
        if isinstance(plan, Plan)
        else Plan.load(plan)
    )
    others = opened.others.strip() or None
    return opened, replace(settings, others=others) if settings.others is None else settings


def plan_file(plan: Plan | str | os.PathLike[str] | None) -> list[Path]:
    """For the list of files that must not be written over."""
    return [] if plan is None or isinstance(plan, Plan) else [Path(plan)]
