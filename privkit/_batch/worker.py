"""One input from its file to a staged output. This is all that a worker does."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from privkit._batch.jobs import Job, JobResult, failure
from privkit._batch.known_digests import read_unchanged, stamp_of
from privkit._media.medium import Medium
from privkit._media.open_medium import open_medium
from privkit._media.photos.pages import Pages
from privkit._media.previews.walk_gif import preview_gif
from privkit._media.sequences.read_sequence import SequenceMedium
from privkit._media.sorts import is_video
from privkit._output.paths import Destination
from privkit._output.publish import stage
from privkit._pipeline.pages import protect_pages
from privkit._pipeline.run import Outcome, Pipeline
from privkit._pipeline.walks import cut_out_walks, nobody_walks
from privkit._types.clip import Kind
from privkit._types.errors import PrivkitError
from privkit._types.report import Status


class Worker:
    """Serves one run. As `Workers`, it works in this process."""

    def __init__(self, pipeline: Pipeline, kind: Kind | None) -> None:
        self._pipeline = pipeline
        self._kind = kind

    def work(self, jobs: Iterable[Job]) -> Iterator[tuple[Job, list[JobResult]]]:
        return ((job, self.make(job)) for job in jobs)

    def close(self) -> None:
        pass

    def make(self, job: Job) -> list[JobResult]:
        source = job.destination.source
        stamp = stamp_of(source)
        try:
            is_footage = self._kind == Kind.SILHOUETTES and is_video(source)
            made = list(self._walks(job)) if is_footage else [self._file(job)]
            # Frames are read afresh for each pass, so the checks may have seen another file.
            if not (reading := read_unchanged(source, stamp)):
                raise PrivkitError("It changed while it was being treated. Run the command again.")
        except Exception as error:
            return [failure(error, job.destination)]
        return [replace(each, reading=reading) for each in made]

    def _walks(self, job: Job) -> Iterator[JobResult]:
        walks, notices = cut_out_walks(job.destination, self._pipeline)
        if not walks:
            yield JobResult(job.destination, nobody_walks(job.destination, notices))
        for walk in walks:
            try:
                made = self._run(SequenceMedium(walk.silhouettes, ".pkl"), walk.destination, job)
            except Exception as error:
                made = failure(error, walk.destination)
            made.result.verdict = f"{walk.account} {made.result.verdict}"
            made.result.backends += walk.backends
            made.result.notices += notices * (walk is walks[-1])
            yield replace(made, traits=replace(made.traits, can_be_audited_later=False))

    def _file(self, job: Job) -> JobResult:
        destination, pipeline = job.destination, self._pipeline
        medium, notices = open_medium(
            destination.source,
            destination.output.suffix.lower(),
            self._kind,
            pipeline.progress,
            keep_audio=pipeline.settings.keep_audio,
        )
        if isinstance(medium, Pages):
            made = self._staged(
                protect_pages(medium, pipeline, destination.origin), destination, job
            )
        elif job.unaudited:
            saved = medium.reopen(destination.output)
            result = pipeline.audit(medium, saved, job.unaudited, destination.origin, job.planned)
            return JobResult(destination, result)
        else:
            made = self._run(medium, destination, job)
        if made.result.status == Status.PUBLISHED:
            made.result.notices += notices
        return made

    def _run(self, medium: Medium, destination: Destination, job: Job) -> JobResult:
        outcome = self._pipeline.run(medium, destination.origin, job.planned)
        made = self._staged(outcome, destination, job)
        if job.wants_preview and outcome.saved and outcome.result.status == Status.PUBLISHED:
            return replace(made, preview=preview_gif(medium.clip, outcome.saved.clip))
        return made

    def _staged(self, outcome: Outcome, destination: Destination, job: Job) -> JobResult:
        """Beside the job's own outputs, where the next run looks for leftovers."""
        content, staged = outcome.saved and outcome.saved.data, None
        if content and outcome.result.status == Status.PUBLISHED:
            staged = stage(content, job.destination.output)
        elif content and self._pipeline.settings.keep_failed:
            staged = stage(content, job.destination.failed_output)
        return JobResult(destination, outcome.result, staged, outcome.traits)
