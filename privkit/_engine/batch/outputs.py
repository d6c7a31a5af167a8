"""Giving outputs their names and taking them away. Only the process that the user started does."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from privkit._engine.batch.jobs import Made
from privkit._engine.destinations import Destination, real, walk
from privkit._engine.digests import is_litter
from privkit._engine.publish import commit, require_writable, withdraw
from privkit._engine.receipts import is_aid, is_ours
from privkit._engine.walks import WALK_FILE
from privkit._media.find_sequences import ARRAY_SUFFIXES, frame_files
from privkit._media.sorts import is_video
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
        earlier = [place for place in places if is_ours(place, destination.source)]
        for place in earlier:
            withdraw(place)
        return earlier

    def commit(self, made: Made) -> list[str]:
        """Enters the file in the result. The notices are about this run, not about the file."""
        source, output, result = made.destination.source, made.destination.output, made.result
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
        return []

    def _gives_walks(self, destination: Destination) -> bool:
        return self._kind == Kind.SILHOUETTES and is_video(destination.source)


def _walks_beside(stem: Path) -> Iterator[Path]:
    subject = re.compile(re.escape(stem.name) + r"-\d+")
    return (each / WALK_FILE for each in stem.parent.glob("*") if subject.fullmatch(each.name))


def unaccounted(
    roots: Iterable[Path], results: Sequence[Result], also: Iterable[Path]
) -> dict[str, str]:
    """Files in the output folders that this run does not answer for, each with what it is."""
    known = {Path(each.output) for each in results if each.output}
    excused = {real(each) for each in also}
    strangers = {}
    for path in (path for root in roots if root.is_dir() for path in walk(root)):
        if path in known or (path.parent in known and not is_litter(path)) or real(path) in excused:
            continue
        if is_aid(path):
            strangers[str(path)] = "a plan or preview, which is not protected"
        elif is_ours(path):
            strangers[str(path)] = "written by privkit, but for no input that this run could read"
        else:
            strangers[str(path)] = "not known as a file that privkit checked"
    return strangers
