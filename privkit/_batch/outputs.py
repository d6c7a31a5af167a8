"""Giving outputs their names and taking them away. Only the process that the user started does."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from privkit._batch.jobs import JobResult
from privkit._media.sequences.find_sequences import ARRAY_SUFFIXES, frame_files
from privkit._media.sorts import is_video
from privkit._output.digests import is_litter
from privkit._output.paths import Destination, real, walk
from privkit._output.publish import commit, require_writable, withdraw
from privkit._output.receipts import is_aid, is_made_of, is_ours
from privkit._pipeline.walks import WALK_FILE
from privkit._types.clip import Kind
from privkit._types.errors import PrivkitError
from privkit._types.report import Result, Status


class Outputs:
    def __init__(self, kind: Kind | None, *, force: bool, keep_failed: bool) -> None:
        self._kind = kind
        self._force = force
        self._keep_failed = keep_failed

    def require_room(self, destination: Destination) -> None:
        """Before the work. The names of a video's walks are known only after it."""
        if self._gives_walks(destination):
            return
        source, output = destination.source, destination.output
        is_folder = self._kind == Kind.SILHOUETTES and output.suffix.lower() not in ARRAY_SUFFIXES
        frames = [each.name for each in frame_files(source)] if is_folder else []
        require_writable(output, force=self._force, frames=frames)
        # In a loop over several walks, `-o folder/` would otherwise keep only the last.
        if frames and not self._force and is_ours(output) and not is_ours(output, source):
            raise PrivkitError(
                f"{output} holds the output of another input. Name a folder inside another, such "
                f"as all/{source.name}, or add --force to replace it."
            )
        if self._keep_failed:
            require_writable(destination.failed_output, force=self._force, frames=frames)

    def withdraw_earlier(self, destination: Destination) -> list[Path]:
        """Left there, they would pass for the results of this run's choices."""
        places: Iterable[Path] = (destination.output, destination.failed_output)
        if self._gives_walks(destination):
            places = [each for stem in places for each in _walks_beside(stem)]
        earlier = [place for place in places if is_made_of(place, destination.source)]
        for place in earlier:
            withdraw(place)
        return earlier

    def commit(self, made: JobResult) -> list[str]:
        """Enters the file in the result. The notices are about this run, not about the file."""
        source, output, result = made.source, made.destination.output, made.result
        if made.staged and result.status == Status.PUBLISHED:
            is_taken = any(output.iterdir()) if output.is_dir() else output.exists()
            commit(made.staged, output, force=self._force, source=source)
            result.output = str(output)
            return [f"Replaced {output}, which was not made from this input."] * is_taken
        if made.staged:
            commit(made.staged, made.destination.failed_output, force=self._force, source=source)
            result.failed_output = str(made.destination.failed_output)
        if result.status in (Status.WITHHELD, Status.NOBODY_FOUND) and is_aid(output):
            withdraw(output)
            return [f"Removed the preview {output}."]
        is_taken = result.status != Status.FAILED and output.is_file()
        return [f"{output} is still there, and was not made from this input."] * is_taken

    def _gives_walks(self, destination: Destination) -> bool:
        return self._kind == Kind.SILHOUETTES and is_video(destination.source)


def _walks_beside(stem: Path) -> Iterator[Path]:
    subject = re.compile(re.escape(stem.name) + r"-\d+")
    return (each / WALK_FILE for each in stem.parent.glob("*") if subject.fullmatch(each.name))


def unaccounted(
    roots: Iterable[Path], results: Sequence[Result], also: Iterable[Path]
) -> list[str]:
    """Files in the output folders that this run does not answer for."""
    known = {Path(each.output) for each in results if each.output}
    excused = {real(each) for each in also}
    return [
        str(path)
        for root in filter(Path.is_dir, roots)
        for path in walk(root)
        if path not in known
        and (path.parent not in known or is_litter(path.name))
        and real(path) not in excused
    ]
