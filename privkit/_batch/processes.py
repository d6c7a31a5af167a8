"""Workers on this machine, for `--jobs`. Each holds one job, so a death has one suspect."""

import logging
import multiprocessing
import os
import signal
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path

from privkit._batch.jobs import Job, JobResult, given_up
from privkit._batch.remote import Order, for_sending, serve
from privkit._models.threads import cores, limit_threads
from privkit._types.errors import PrivkitError

# Once may be bad luck.
_MOST_DEATHS = 2


class _Process:
    def __init__(self, threads: int) -> None:
        # A forked child would inherit locks held by torch's threads, and could not use CUDA.
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve_all, args=(theirs, threads))
        self._process.start()
        theirs.close()
        self.has_started = False

    def send(self, message: object) -> None:
        # Its death shows when the answer is read.
        with suppress(OSError):
            self.pipe.send(message)

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


class Processes:
    def __init__(self, order: Order, count: int) -> None:
        self._order = order
        self._count = count
        self._idle: list[_Process] = []
        self._busy: dict[_Process, Job] = {}
        self._deaths: Counter[Path] = Counter()

    def work(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, list[JobResult]]]:
        for job in jobs:
            self._give(job)
            while len(self._busy) == self._count:
                yield from self._collect()
        while self._busy:
            yield from self._collect()

    def close(self) -> None:
        for process in [*self._idle, *self._busy]:
            process.stop()

    def _give(self, job: Job) -> None:
        threads = max(1, cores() // self._count)
        process = self._idle.pop() if self._idle else _Process(threads)
        self._busy[process] = job
        if process.has_started:
            process.send(for_sending(job))

    def _greet(self, process: _Process) -> None:
        try:
            process.pipe.recv()
        except (EOFError, OSError) as error:
            raise PrivkitError(
                "A worker process could not start. In a script, call privkit under "
                'if __name__ == "__main__". Otherwise, try fewer --jobs.'
            ) from error
        process.has_started = True
        process.send(self._order)
        process.send(for_sending(self._busy[process]))

    def _collect(self) -> Iterator[tuple[Job, list[JobResult]]]:
        ready = wait([process.pipe for process in self._busy])
        for process in [each for each in self._busy if each.pipe in ready]:
            if not process.has_started:
                self._greet(process)
                continue
            job = self._busy.pop(process)
            try:
                made = process.pipe.recv()
            except (EOFError, OSError):
                process.stop()
                self._deaths[job.destination.source] += 1
                if self._deaths[job.destination.source] < _MOST_DEATHS:
                    self._give(job)
                    continue
                made = given_up(job)
            else:
                self._idle.append(process)
            yield job, made


def _serve_all(pipe: Connection, threads: int) -> None:
    # Ctrl-C reaches every process of the terminal, and the parent does the stopping.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # The parent has already warned of broken plugins.
    logging.getLogger("privkit").setLevel(logging.ERROR)
    limit_threads(threads)
    with suppress(EOFError, BrokenPipeError):
        pipe.send("started")
        order = pipe.recv()
        while True:
            pipe.send(serve(order, pipe.recv()))


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
