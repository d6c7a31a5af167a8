"""One run over its inputs: skip what is finished, set aside what is outdated, and do the rest."""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from privkit._batch.executors import Executors
from privkit._batch.jobs import Executor, Job, JobResult, failure
from privkit._batch.outputs import Outputs
from privkit._batch.progress import RunProgress
from privkit._batch.resume import Entry, Journal, Record
from privkit._batch.worker import Worker
from privkit._media.sorts import is_video
from privkit._output.paths import Destination, kind_of
from privkit._output.publish import clear_leftovers, publish, withdraw
from privkit._output.receipts import Source, is_ours, is_paired
from privkit._pipeline.pipeline import Pipeline
from privkit._types.clip import Kind
from privkit._types.plan import PlannedInput
from privkit._types.report import Result, Status

log = logging.getLogger("privkit")


@dataclass(frozen=True, kw_only=True)
class Batch:
    destinations: Sequence[Destination]
    planned: Mapping[Path, PlannedInput]
    kind: Kind | None
    report: Path | None
    preview: Path | None
    force: bool
    redo: bool
    on_result: Callable[[Result], None]
    on_set_aside: Callable[[Path, Path], None]


class Run:
    def __init__(
        self,
        batch: Batch,
        pipeline: Pipeline,
        executors: Executors,
        progress: RunProgress,
    ) -> None:
        self._batch = batch
        self._pipeline = pipeline
        self._executors = executors
        self._progress = progress
        self._journal = Journal(pipeline, batch.kind)
        keep_failed = pipeline.settings.keep_failed
        self._outputs = Outputs(
            batch.kind, self._journal.digests, force=batch.force, keep_failed=keep_failed
        )
        self._preview = batch.preview
        self._jobs: dict[Path, Job] = {}
        self._records: dict[Path, Record] = {}
        self._results: dict[Path, list[Result]] = {}
        self._aside: dict[Path, list[Path]] = defaultdict(list)

    def results(self) -> list[Result]:
        """In the order of the inputs."""
        self._clear_leftovers()
        if (jobs := self._left_to_do()) and self._can_start(jobs):
            workers = self._executors.start(self._pipeline, self._batch.kind, jobs)
            try:
                self._withdraw_report()
                while jobs:
                    jobs = self._work(workers, jobs) or self._out_of_step()
            finally:
                workers.close()
                self._clear_leftovers()
        for source, record in self._records.items():
            if source not in self._results:
                self._tell(source, [each.result for each in record.entries])
        return [result for source in self._jobs for result in self._results[source]]

    def finished(self) -> list[Result]:
        self._left_to_do()
        records = filter(self._journal.is_finished, self._records.values())
        return [each.result for record in records for each in record.entries]

    def set_aside_outdated(self) -> None:
        if (jobs := self._left_to_do()) and self._can_start(jobs):
            for job in jobs:
                for each in self._outdated(job):
                    self._set_aside(each)

    def _left_to_do(self) -> list[Job]:
        batch, journal, left = self._batch, self._journal, []
        for done, destination in enumerate(batch.destinations):
            self._progress.looking(done, len(batch.destinations))
            source = destination.source
            job = Job(destination, batch.planned.get(source))
            self._jobs[source] = job
            record = None if batch.redo else journal.read(job)
            if record and journal.is_finished(record):
                self._records[source] = record
            elif record and journal.awaits_audit(record):
                self._records[source] = record
                left.append(replace(job, unaudited=record.entries[0].result))
            else:
                left.append(job)
        return left or self._out_of_step() or self._for_the_preview()

    def _out_of_step(self) -> list[Job]:
        """A subject's walks can share a target, which a run without a seed cannot draw again."""
        draws: dict[str | None, dict[Path, str]] = defaultdict(dict)
        for source, record in self._records.items():
            if any(each.resume.drew_for_subject and each.result.output for each in record.entries):
                draws[self._jobs[source].destination.origin.subject][source] = record.draw
        return [
            self._jobs[source]
            for subject, shared in draws.items()
            if subject is not None and len(set(shared.values())) > 1
            for source, draw in shared.items()
            if draw != self._journal.draw
        ]

    def _for_the_preview(self) -> list[Job]:
        """An earlier preview serves only if it shows one of today's outputs."""
        outputs = [
            Source(source, bytes.fromhex(each.digest or ""))
            for source, record in self._records.items()
            for each in record.entries
            if each.result.output
        ]
        if not self._preview or is_paired(self._preview, outputs):
            return []
        return [self._jobs[each.path] for each in outputs[:1]]

    def _work(self, workers: Executor, jobs: Sequence[Job]) -> list[Job]:
        """Returns the jobs that turn out to be needed next."""
        # All at once, so that a run which is stopped leaves no mix of old and new choices.
        jobs = [job for job in jobs if job.unaudited or self._make_way(job)]
        if moved := [place for job in jobs for place in self._aside[job.destination.source]]:
            log.warning(_moved(moved))
        self._progress.expect(len(jobs), sees_steps=isinstance(workers, Worker))
        again = []
        for job, made in workers.work(self._ready(jobs)):
            if not job.unaudited:
                self._take(job, made)
            elif made[0].result.status == Status.PUBLISHED:
                self._take_audit(job, made[0])
            elif self._make_way(job, is_refuted=True):
                again.append(replace(job, unaudited=None))
            self._progress.advance()
        return again

    def _can_start(self, jobs: Sequence[Job]) -> bool:
        """Without its models a run fails before it moves anything. A cluster has its own."""
        if self._executors.scheduler or not any(self._outdated(job) for job in jobs):
            return True
        failures = []
        for job in jobs:
            source, kind = job.destination.source, self._batch.kind
            try:
                is_walk = kind == Kind.SILHOUETTES and not is_video(source)
                self._pipeline.get_ready(kind if kind and is_walk else kind_of(source), job.planned)
                return True
            except Exception as error:
                failures.append(failure(error, job.destination).result)
        for job, result in zip(jobs, failures, strict=True):
            result.input = str(job.destination.source)
            result.notices += [
                f"Nothing was changed, so {each.output} still has the earlier choices."
                for each in self._outdated(job)
            ]
            self._tell(job.destination.source, [result])
        return False

    def _outdated(self, job: Job) -> list[Destination]:
        """The output of an input that is gone may be all that is left of it, so it stays."""
        if not _can_be_opened(job.destination.source):
            return []
        earlier = self._outputs.earlier(job.destination)
        return [each for each in earlier if not self._journal.has_todays_choices(job, each.output)]

    def _make_way(self, job: Job, *, is_refuted: bool = False) -> bool:
        source = job.destination.source
        self._records.pop(source, None)
        try:
            if _can_be_opened(source):
                self._journal.forget(job)
            leaving = self._outputs.earlier(job.destination) if is_refuted else self._outdated(job)
            for each in leaving:
                self._set_aside(each)
        except OSError as error:
            self._take(job, [failure(error, job.destination)])
            return False
        return True

    def _ready(self, jobs: Sequence[Job]) -> Iterator[Job]:
        for job in jobs:
            try:
                if _can_be_opened(job.destination.source):
                    self._outputs.require_room(job.destination)
            except Exception as error:
                self._take(job, [failure(error, job.destination)])
                self._progress.advance()
            else:
                yield replace(job, wants_preview=bool(self._preview))

    def _take(self, job: Job, all_made: Sequence[JobResult]) -> None:
        source, entries, results = job.destination.source, [], []
        for made in all_made:
            try:
                notices = self._outputs.commit(made, partial(self._journal.has_todays_choices, job))
            except Exception as error:
                made, notices = failure(error, made.destination), []
            result = replace(made.result, input=str(source))
            written = result.output or result.failed_output
            if made.staged and written:
                self._journal.digests.note_written(Path(written), made.staged.digest)
            digest = made.staged.digest.hex() if made.staged else None
            entries.append(Entry(result, made.resume, digest))
            notices += self._publish_preview(made)
            results.append(replace(result, notices=[*result.notices, *notices]))
        if reading := all_made[0].reading:
            self._records[source] = self._journal.write(job, reading, entries, self._journal.draw)
        if all(each.status not in (Status.FAILED, Status.REFUSED) for each in results):
            self._set_aside_all_but(job, {each.output for each in results})
        waiting = (place for place in self._aside.pop(source, ()) if place.exists())
        results[-1].notices += [f"The earlier output is now at {place}." for place in waiting]
        self._tell(source, results)

    def _set_aside_all_but(self, job: Job, saved: Collection[str | None]) -> None:
        """An earlier output must not pass for the result of a run that would not save it."""
        if any(saved) and self._batch.kind != Kind.SILHOUETTES:
            return
        for each in self._outputs.earlier(job.destination):
            if str(each.output) not in saved:
                self._set_aside(each)

    def _set_aside(self, destination: Destination) -> None:
        place = self._outputs.set_aside(destination)
        self._aside[destination.source].append(place)
        self._batch.on_set_aside(destination.source, place)

    def _take_audit(self, job: Job, made: JobResult) -> None:
        source = job.destination.source
        earlier = self._records[source]
        result = replace(made.result, input=str(source), output=str(job.destination.output))
        entry = earlier.entries[0]
        entry = replace(entry, result=result, resume=entry.resume.joined(made.resume))
        assert made.reading
        self._records[source] = self._journal.write(job, made.reading, [entry], earlier.draw)
        self._tell(source, [result])

    def _publish_preview(self, made: JobResult) -> list[str]:
        if not (made.preview and made.staged and made.result.output and self._preview):
            return []
        preview, self._preview = self._preview, None
        shown = Source(made.source.path, made.staged.digest)
        try:
            publish(preview, made.preview, force=self._batch.force, source=shown)
        except Exception as error:
            return [f"There is no preview. {failure(error, made.destination).result.verdict}"]
        return [f"The preview {preview} shows the source. Do not publish it."]

    def _tell(self, source: Path, results: list[Result]) -> None:
        self._results[source] = results
        for result in results:
            self._batch.on_result(result)

    def _withdraw_report(self) -> None:
        """If this run is stopped, the last one's report would speak for files that have changed."""
        if self._batch.report and is_ours(self._batch.report):
            withdraw(self._batch.report)

    def _clear_leftovers(self) -> None:
        batch = self._batch
        places = [path for each in batch.destinations for path in (each.output, each.failed_output)]
        clear_leftovers([*places, *filter(None, (batch.report, batch.preview))])


def _moved(places: Sequence[Path]) -> str:
    if len(places) == 1:
        return f"The earlier output is outdated. It waits at {places[0]} until it is replaced."
    folder = os.path.commonpath([place.absolute() for place in places])
    return f"{len(places)} earlier outputs are outdated, and wait in {folder} for now."


def _can_be_opened(source: Path) -> bool:
    return os.access(source, os.R_OK) and (source.is_file() or source.is_dir())
