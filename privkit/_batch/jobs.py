"""What goes to a worker and what comes back, all of it plain data."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from privkit._batch.known_digests import Reading
from privkit._output.paths import Destination
from privkit._output.publish import Staged
from privkit._output.receipts import Source
from privkit._pipeline.outcome import ResumeInfo
from privkit._types.errors import PrivkitError, UsageError, describe, wants_tracebacks
from privkit._types.plan import PlannedInput
from privkit._types.report import Result, Status


@dataclass(frozen=True)
class Job:
    destination: Destination
    planned: PlannedInput | None = None
    wants_preview: bool = False
    unaudited: Result | None = None
    """The result of an output that is there already, and is only to be audited."""


@dataclass(frozen=True)
class JobResult:
    """A job gives one, or for the walks in a video one for each."""

    destination: Destination
    result: Result
    staged: Staged | None = None
    resume: ResumeInfo = field(default_factory=ResumeInfo)
    preview: bytes | None = None
    reading: Reading | None = None
    """Of the input. None if that failed."""

    @property
    def source(self) -> Source:
        return Source(self.destination.source, self.reading.digest if self.reading else b"")


class Executor(Protocol):
    def work(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, list[JobResult]]]:
        """In any order. It takes a job only when a worker is nearly free for it."""

    def close(self) -> None: ...


def failure(error: Exception, destination: Destination) -> JobResult:
    """Whatever it is, the rest of the batch goes on."""
    if wants_tracebacks():
        raise error
    status = Status.REFUSED if isinstance(error, UsageError) else Status.FAILED
    verdict, cause = describe(error), error
    while isinstance(cause, PrivkitError) and isinstance(cause.__cause__, Exception):
        cause = cause.__cause__
    is_raw = not isinstance(cause, PrivkitError) and type(cause).__name__ in verdict
    result = Result(status=status, verdict=verdict, error=describe(cause) if is_raw else None)
    return JobResult(destination, result)


def given_up(job: Job) -> list[JobResult]:
    verdict = (
        "One worker after another died while it had this input, perhaps for lack of memory. "
        "Run fewer on each machine."
    )
    return [JobResult(job.destination, Result(status=Status.FAILED, verdict=verdict))]
