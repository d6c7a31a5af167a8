"""One input from its file to its published output."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from privkit._engine.destinations import Destination
from privkit._engine.pipeline import Outcome, Pipeline
from privkit._engine.publish import is_aid, is_ours, publish, require_writable, withdraw
from privkit._engine.walks import cut_out_walks, nobody_walks
from privkit._media.find_sequences import ARRAY_SUFFIXES, frame_files
from privkit._media.formats import WRITTEN
from privkit._media.medium import Medium, PhotoMedium
from privkit._media.preview import preview_gif
from privkit._media.read_photo import read_photo
from privkit._media.sequence import SequenceMedium, open_sequence
from privkit._media.video_formats import VIDEO_WRITTEN, is_video
from privkit._types.clip import Kind
from privkit._types.errors import PrivkitError, UsageError, describe, wants_tracebacks
from privkit._types.plan import PlannedInput
from privkit._types.report import Result, Status


class Files:
    """Serves one run. The preview is of its first published output."""

    def __init__(
        self, pipeline: Pipeline, kind: Kind | None, *, force: bool, preview: Path | None
    ) -> None:
        self._pipeline = pipeline
        self._kind = kind
        self._force = force
        self._preview = preview

    def protect(self, destination: Destination, planned: PlannedInput | None) -> Iterator[Result]:
        """One result, or for the walks in a video one for each."""
        try:
            if self._kind == Kind.SILHOUETTES and is_video(destination.source):
                yield from self._protect_walks(destination)
            else:
                yield self._protect(destination, planned)
        except Exception as error:
            yield _failure(error, destination)

    def _protect_walks(self, video: Destination) -> Iterator[Result]:
        walks, notices = cut_out_walks(video, self._pipeline)
        if not walks:
            yield nobody_walks(video, notices)
        for walk in walks:
            try:
                result = self._run(SequenceMedium(walk.silhouettes, ".pkl"), walk.destination)
            except Exception as error:
                result = _failure(error, video)
            result.verdict = f"{walk.account} {result.verdict}"
            result.notices += notices * (walk is walks[-1])
            yield result

    def _protect(self, destination: Destination, planned: PlannedInput | None) -> Result:
        source, suffix = destination.source, destination.output.suffix.lower()
        if self._kind == Kind.SILHOUETTES:
            if suffix in ARRAY_SUFFIXES:
                return self._run(open_sequence(source, suffix), destination)
            sequence = open_sequence(source, "")
            return self._run(sequence, destination, [each.name for each in frame_files(source)])
        written = VIDEO_WRITTEN if is_video(source) else WRITTEN
        if written is VIDEO_WRITTEN:
            medium = self._open_video(source, destination.output)
        else:
            medium = PhotoMedium(read_photo(source), WRITTEN[suffix])
        result = self._run(medium, destination, planned=planned)
        if result.output and source.suffix.lower() not in written:
            result.notices.append(f"Written as {written[suffix].name}.")
        return result

    def _run(
        self,
        medium: Medium,
        destination: Destination,
        frames: Sequence[str] = (),
        planned: PlannedInput | None = None,
    ) -> Result:
        """`frames` names the files of an output that is a folder."""
        source, output = destination.source, destination.output
        require_writable(output, force=self._force, frames=frames)
        # In a loop over several walks, `-o folder/` would otherwise keep only the last.
        if frames and not self._force and is_ours(output) and not is_ours(output, source):
            raise PrivkitError(
                f"{output} holds the output of another input. Name a folder inside another, such "
                f"as all/{source.name}, or add --force to replace it."
            )
        if self._pipeline.settings.keep_failed:
            require_writable(destination.failed_output, force=self._force, frames=frames)

        outcome = self._pipeline.run(medium, destination.origin, planned)
        result = self._publish(outcome, destination)
        result.input = str(source)
        if result.output and outcome.saved and self._preview:
            preview, self._preview = self._preview, None
            publish(preview, preview_gif(medium.clip, outcome.saved.clip), force=self._force)
            result.notices.append(f"The preview {preview} shows the source. Do not publish it.")
        return result

    def _open_video(self, source: Path, output: Path) -> Medium:
        from privkit._media.read_video import read_video
        from privkit._media.write_video import VideoMedium

        progress, keep_audio = self._pipeline.progress, self._pipeline.settings.keep_audio
        video, written = read_video(source, progress), VIDEO_WRITTEN[output.suffix.lower()]
        return VideoMedium(video, written, progress, keep_audio=keep_audio)

    def _publish(self, outcome: Outcome, destination: Destination) -> Result:
        output, result = destination.output, outcome.result
        content = outcome.saved and outcome.saved.data
        is_earlier_version = is_ours(output, destination.source)
        if content and result.status == Status.PUBLISHED:
            is_taken = any(output.iterdir()) if output.is_dir() else output.exists()
            if is_taken and not is_earlier_version:
                result.notices.append(f"Replaced {output}, which was not made from this input.")
            publish(output, content, force=self._force, source=destination.source)
            result.output = str(output)
            return result
        # Left there, it would pass for the result of this run's choices.
        if is_earlier_version or is_aid(output):
            withdraw(output)
            what = "earlier output" if is_earlier_version else "preview"
            result.notices.append(f"Removed the {what} {output}.")
        if content and self._pipeline.settings.keep_failed:
            publish(destination.failed_output, content, force=self._force)
            result.failed_output = str(destination.failed_output)
        return result


def _failure(error: Exception, destination: Destination) -> Result:
    """Whatever it is, the rest of the batch goes on."""
    if wants_tracebacks():
        raise error
    status = Status.REFUSED if isinstance(error, UsageError) else Status.FAILED
    return Result(status=status, verdict=describe(error), input=str(destination.source))
