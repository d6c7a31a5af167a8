"""What goes into the pipeline, what comes out, and its last step: publishing that."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

from privkit._media.medium import Medium, Saved
from privkit._output.paths import Destination
from privkit._output.publish import Staged, stage
from privkit._people.context import Context
from privkit._protect.treatment import Treatment
from privkit._types.dataset import Origin
from privkit._types.plan import PlannedInput
from privkit._types.report import Result, Status


@dataclass(frozen=True)
class Input:
    read: Callable[[], Medium]
    origin: Origin = field(default_factory=Origin)
    planned: PlannedInput | None = None
    destination: Destination | None = None
    """None for what gets no file of its own: an array, or one page of several."""


@dataclass(frozen=True)
class ResumeInfo:
    """What a later run has to know about how a result came about."""

    drew_at_random: bool = False
    drew_for_subject: bool = False
    needed_allow_empty: bool = False
    can_be_audited_later: bool = False
    passed_over: tuple[str, ...] = ()
    """The backends that were wanted and could not be used."""
    absent: tuple[str, ...] = ()
    """Those of them whose models were not on the machine, or whose licence was not accepted."""

    @classmethod
    def of(cls, treated: Treatment, context: Context) -> Self:
        return cls(
            drew_at_random=treated.drew_at_random,
            drew_for_subject=treated.drew_for_subject,
            needed_allow_empty=not treated.scene.people,
            can_be_audited_later=treated.shows_in_the_file,
        ).with_backends_of(context)

    def with_backends_of(self, context: Context) -> Self:
        lacking = [*context.backends.passed_over.values(), *context.judges.passed_over.values()]
        wanted = {name for each in lacking for name in each.names}
        absent = {name for name in wanted if not context.loader.is_available(name)}
        return self.joined(type(self)(passed_over=tuple(wanted), absent=tuple(absent)))

    def joined(self, other: Self) -> Self:
        return replace(
            self,
            drew_at_random=self.drew_at_random or other.drew_at_random,
            needed_allow_empty=self.needed_allow_empty or other.needed_allow_empty,
            passed_over=tuple(sorted({*self.passed_over, *other.passed_over})),
            absent=tuple(sorted({*self.absent, *other.absent})),
        )


@dataclass(frozen=True)
class Outcome:
    result: Result
    saved: Saved | None
    """None where no output is to be had, not even with --keep-failed."""
    resume: ResumeInfo = field(default_factory=ResumeInfo)
    staged: Staged | None = None


def publish(outcome: Outcome, destination: Destination | None, *, keep_failed: bool) -> Outcome:
    """Only what passed its audit goes beside its output's name, as a whole hidden file.

    This may run in a worker, which can die or be run twice. So the rename that gives the file its
    name is left to the process that the user started, in `_batch/outputs.py`.
    """
    status = outcome.result.status
    if status == Status.NOBODY_FOUND:
        return replace(outcome, saved=None)
    if not (destination and outcome.saved and (content := outcome.saved.data)):
        return outcome
    if status == Status.PUBLISHED:
        return replace(outcome, staged=stage(content, destination.output))
    if keep_failed:
        return replace(outcome, staged=stage(content, destination.failed_output))
    return outcome
