"""Workers of a Dask cluster that the user runs, for `--scheduler`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from typing import Any

from privkit._batch.jobs import Job, JobResult, given_up
from privkit._batch.remote import Order, for_sending, serve
from privkit._types.errors import PrivkitError, UsageError, describe
from privkit._types.settings import Progress

_SECONDS_TO_CONNECT = 10
# How often it looks whether any worker is left.
_SECONDS_TO_ASK = 2
# One more than there are workers, so that a worker which joins finds something to do.
_SPARE_JOBS = 1


class Cluster:
    def __init__(self, order: Order, address: str, progress: Progress) -> None:
        try:
            import distributed
        except ImportError as error:
            raise PrivkitError(
                "--scheduler needs Dask. Install it with: pip install 'privkit[cluster]'."
            ) from error
        self._dask = distributed
        self._address = address
        self._progress = progress
        try:
            self._client = distributed.Client(
                address, timeout=_SECONDS_TO_CONNECT, set_as_default=False
            )
        except (ValueError, TypeError) as error:
            raise UsageError(
                f"'{address}' is no scheduler's address, such as tls://host:8786 "
                f"({describe(error)})."
            ) from error
        except (OSError, RuntimeError) as error:
            raise PrivkitError(
                f"No Dask scheduler answers at {address} ({describe(error.__cause__ or error)})."
            ) from error
        # As a task, it is made again if its worker dies. Scattered data would be lost.
        self._order = self._client.submit(copy, order, pure=False)
        self._running: dict[Any, Job] = {}
        self._suspects: list[Job] = []

    def work(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, list[JobResult]]]:
        try:
            for job in jobs:
                self._submit(job)
                while len(self._running) >= self._room():
                    yield from self._collect()
            while self._running:
                yield from self._collect()
            # Dask blames every job that was waiting on a worker when it died.
            while self._suspects:
                self._submit(self._suspects.pop())
                yield from self._collect(is_alone=True)
        except Exception as error:
            raise PrivkitError(
                f"The cluster at {self._address} stopped working ({describe(error)}). "
                "What was finished is kept: run the same command again."
            ) from error

    def close(self) -> None:
        self._client.close()

    def _room(self) -> int:
        if not (workers := len(self._client.nthreads())):
            self._progress("Waiting for the cluster to get a worker", None)
        return workers + _SPARE_JOBS

    def _submit(self, job: Job) -> None:
        self._running[self._client.submit(serve, self._order, for_sending(job), pure=False)] = job

    def _wait(self) -> set[Any]:
        while True:
            with self._client.as_current(), suppress(TimeoutError):
                waiting = list(self._running)
                return set(self._dask.wait(waiting, _SECONDS_TO_ASK, "FIRST_COMPLETED").done)
            self._room()

    def _collect(self, *, is_alone: bool = False) -> Iterator[tuple[Job, list[JobResult]]]:
        for future in self._wait():
            job = self._running.pop(future)
            try:
                made = future.result()
            except self._dask.KilledWorker:
                if not is_alone:
                    self._suspects.append(job)
                    continue
                made = given_up(job)
            yield job, made
