"""One input from its file to its published output."""

from pathlib import Path

from privkit._engine.destinations import Destination
from privkit._engine.pipeline import Outcome, Pipeline
from privkit._engine.publish import is_aid, is_ours, publish, require_writable, withdraw
from privkit._media.find_sequences import ARRAY_SUFFIXES, frame_files
from privkit._media.formats import WRITTEN
from privkit._media.medium import Medium, PhotoMedium
from privkit._media.preview import preview_gif
from privkit._media.read_photo import read_photo
from privkit._media.sequence import open_sequence
from privkit._media.video_formats import VIDEO_WRITTEN, is_video
from privkit._types.clip import Kind
from privkit._types.errors import PrivkitError, UsageError, describe, wants_tracebacks
from privkit._types.plan import PlannedInput
from privkit._types.report import Result, Status


class Files:
    """Serves one run. The preview is of its first published output."""

    def __init__(
        self, pipeline: Pipeline, kind: Kind, *, force: bool, preview: Path | None
    ) -> None:
        self._pipeline = pipeline
        self._kind = kind
        self._force = force
        self._preview = preview

    def protect(self, destination: Destination, planned: PlannedInput | None) -> Result:
        try:
            result = self._protect(destination, planned)
        except Exception as error:  # Whatever it is, the rest of the batch goes on.
            if wants_tracebacks():
                raise
            status = Status.REFUSED if isinstance(error, UsageError) else Status.FAILED
            result = Result(status=status, verdict=describe(error))
        result.input = str(destination.source)
        return result

    def _protect(self, destination: Destination, planned: PlannedInput | None) -> Result:
        source, output = destination.source, destination.output
        suffix = output.suffix.lower()
        medium: Medium
        frames: list[str] = []
        written_as = ""
        if self._kind != Kind.SILHOUETTES and is_video(source):
            medium, written_as = self._open_video(source, output), VIDEO_WRITTEN[suffix].name
        elif self._kind != Kind.SILHOUETTES:
            medium, written_as = (
                PhotoMedium(read_photo(source), WRITTEN[suffix]),
                WRITTEN[suffix].name,
            )
        elif suffix in ARRAY_SUFFIXES:
            medium = open_sequence(source, suffix)
        else:
            medium, frames = open_sequence(source, ""), [each.name for each in frame_files(source)]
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
        own_formats = VIDEO_WRITTEN if medium.clip.kind == Kind.VIDEO else WRITTEN
        if result.output and written_as and source.suffix.lower() not in own_formats:
            result.notices.append(f"Written as {written_as}.")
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
