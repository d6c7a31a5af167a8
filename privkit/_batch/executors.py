"""Who does the work: this process, several on this machine, or a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass

from privkit._batch.cluster import Cluster
from privkit._batch.jobs import Executor, Job
from privkit._batch.processes import Processes
from privkit._batch.remote import Order
from privkit._batch.worker import Worker
from privkit._pipeline.pipeline import Pipeline
from privkit._types.clip import Kind
from privkit._types.errors import UsageError


@dataclass(frozen=True)
class Executors:
    processes: int
    scheduler: str | None

    def __post_init__(self) -> None:
        if not isinstance(self.processes, int) or self.processes < 1:
            raise UsageError(f"--jobs is a number of processes from 1, not {self.processes!r}.")
        if self.scheduler is not None and self.processes > 1:
            raise UsageError("Give either --jobs or --scheduler. A cluster has its own workers.")
        if self.scheduler is not None and not self.scheduler.strip():
            raise UsageError("The scheduler's address is empty.")

    def start(self, pipeline: Pipeline, kind: Kind | None, jobs: Sequence[Job]) -> Executor:
        if self.scheduler:
            return Cluster(Order.of(pipeline, kind, jobs), self.scheduler, pipeline.progress)
        if (count := min(self.processes, len(jobs))) > 1:
            return Processes(Order.of(pipeline, kind, jobs), count)
        return Worker(pipeline, kind)
