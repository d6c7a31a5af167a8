"""One input from its file to a staged output. This is all that a worker does."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial

from privkit._batch.jobs import Job, JobResult, failure
from privkit._batch.known_digests import read_unchanged, stamp_of
from privkit._media.medium import FileMedium
from privkit._media.open_medium import conversion_notices, open_medium, open_pages
from privkit._media.previews.walk_gif import preview_gif
from privkit._media.sequences.read_sequence import SequenceMedium
from privkit._media.sorts import has_pages, is_video
from privkit._models.loader import Loaded
from privkit._output.paths import Destination
from privkit._people.assign import assign
from privkit._people.find import find
from privkit._pipeline.existing import audit_existing
from privkit._pipeline.outcome import Input, ResumeInfo
from privkit._pipeline.pages import run_pages
from privkit._pipeline.pipeline import Pipeline
from privkit._pipeline.run import run
from privkit._pipeline.walks import cut_out_walks, nobody_walks
from privkit._types.clip import Kind
from privkit._types.errors import PrivkitError
from privkit._types.report import Result, Status


class Worker:
    """Serves one run. As an `Executor`, it works in this process."""

    def __init__(self, pipeline: Pipeline, kind: Kind | None) -> None:
        self._pipeline = pipeline
        self._kind = kind

    def work(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, list[JobResult]]]:
        return ((job, self.do(job)) for job in jobs)

    def close(self) -> None:
        pass

    def do(self, job: Job) -> list[JobResult]:
        source = job.destination.source
        stamp = stamp_of(source)
        try:
            is_footage = self._kind == Kind.SILHOUETTES and is_video(source)
            results = list(self._walks(job)) if is_footage else [self._file(job)]
            # Frames are read afresh for each pass, so the checks may have seen another file.
            if not (reading := read_unchanged(source, stamp)):
                raise PrivkitError("It changed while it was being treated. Run the command again.")
        except Exception as error:
            return [failure(error, job.destination)]
        return [replace(each, reading=reading) for each in results]

    def _file(self, job: Job) -> JobResult:
        destination, pipeline = job.destination, self._pipeline
        source, suffix = destination.source, destination.output.suffix.lower()
        is_walk = self._kind == Kind.SILHOUETTES

        @cache
        def read() -> FileMedium:
            return open_medium(source, suffix, self._kind, pipeline.progress, pipeline.settings)

        if job.unaudited:
            return self._audit_late(read(), job.unaudited, job)
        if not is_walk and has_pages(source):
            pages = open_pages(source, suffix, pipeline.settings)
            outcome = run_pages(pages, destination, job.planned, pipeline)
            done = JobResult(destination, outcome.result, outcome.staged, outcome.resume)
        else:
            done = self._run(Input(read, destination.origin, job.planned), destination, job)
        if not is_walk and done.result.status == Status.PUBLISHED:
            done.result.notices += conversion_notices(source, suffix)
        return done

    def _walks(self, job: Job) -> Iterator[JobResult]:
        walks, notices, context = cut_out_walks(job.destination, self._pipeline, job.planned)
        cutting = ResumeInfo().with_backends_of(context)
        if not walks:
            yield JobResult(job.destination, nobody_walks(job.destination, notices), None, cutting)
        for walk in walks:
            read = cache(partial(SequenceMedium, walk.silhouettes, ".pkl"))
            try:
                done = self._run(Input(read, walk.destination.origin), walk.destination, job)
            except Exception as error:
                done = failure(error, walk.destination)
            done.result.verdict = f"{walk.account} {done.result.verdict}"
            done.result.backends += walk.backends
            done.result.notices += notices * (walk is walks[-1])
            resume = replace(done.resume, can_be_audited_later=False).joined(cutting)
            yield replace(done, resume=resume)

    def _run(self, given: Input, destination: Destination, job: Job) -> JobResult:
        # It is staged beside the job's own output, where the next run looks for leftovers.
        outcome = run(replace(given, destination=job.destination), self._pipeline)
        preview = None
        if job.wants_preview and outcome.saved and outcome.result.status == Status.PUBLISHED:
            preview = preview_gif(given.read().clip, outcome.saved.clip)
        return JobResult(destination, outcome.result, outcome.staged, outcome.resume, preview)

    def _audit_late(self, medium: FileMedium, earlier: Result, job: Job) -> JobResult:
        """For an output that a run with these settings made without the audit."""
        destination = job.destination
        context = self._pipeline.context_for(medium.clip, destination.origin, job.planned)
        scene = assign(find(medium.clip, context), context)
        for backend in earlier.backends:
            context.backends.used.setdefault(backend.name, Loaded(None, tuple(backend.models)))
        result, _ = audit_existing(scene, medium.reopen(destination.output), context)
        result.notices = list(dict.fromkeys([*earlier.notices, *result.notices]))
        return JobResult(destination, result, None, ResumeInfo().with_backends_of(context))
