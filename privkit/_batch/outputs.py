"""Giving outputs their names and taking them away. Only the process that the user started does."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from privkit._audit.lining_up import at_one_size, confirm_same_scene
from privkit._batch.jobs import JobResult
from privkit._batch.known_digests import KnownDigests
from privkit._media.read_clip import clips_in
from privkit._media.sequences.find_sequences import ARRAY_SUFFIXES, frame_files
from privkit._media.sorts import is_video
from privkit._output.digests import is_litter
from privkit._output.earlier import discard, set_aside, waiting_places
from privkit._output.paths import Destination, real, walk
from privkit._output.publish import commit, require_writable, withdraw
from privkit._output.receipts import Kinship, is_aid, kinship
from privkit._pipeline.walks import walks_beside
from privkit._types.clip import Kind
from privkit._types.errors import PrivkitError
from privkit._types.report import Result, Status


class Outputs:
    def __init__(
        self, kind: Kind | None, digests: KnownDigests, *, force: bool, keep_failed: bool
    ) -> None:
        self._kind = kind
        self._digests = digests
        self._force = force
        self._keep_failed = keep_failed

    def require_room(self, destination: Destination) -> None:
        """Before the work. The names of a video's new walks are known only after it."""
        for each in self._places(destination):
            if not self._force and self._is_anothers(each):
                raise PrivkitError(
                    f"{each.output} was made from {self._what_else(each)}, and stays as it is. "
                    "Choose another name or folder, or add --force to replace it."
                )
        if self._gives_walks(destination):
            return
        source, output = destination.source, destination.output
        is_folder = self._kind == Kind.SILHOUETTES and output.suffix.lower() not in ARRAY_SUFFIXES
        frames = [each.name for each in frame_files(source)] if is_folder else []
        require_writable(output, force=self._force, frames=frames)
        if self._keep_failed:
            require_writable(destination.failed_output, force=self._force, frames=frames)

    def earlier(self, destination: Destination) -> list[Destination]:
        """The places that hold an output of this input, or one that this input will replace."""
        return [
            each
            for each in self._places(destination)
            if self._kinship(each.output, each) in (Kinship.SAME_CONTENT, Kinship.SAME_PLACE)
            if self._force or not self._is_anothers(each)
        ]

    def set_aside(self, destination: Destination) -> Path:
        """The output of an input that has changed cannot be made again, so it stays for good."""
        can_be_remade = self._kinship(destination.output, destination) == Kinship.SAME_CONTENT
        if can_be_remade:
            self._discard_waiting(destination)
        return set_aside(destination, for_good=not can_be_remade)

    def commit(self, made: JobResult, is_current: Callable[[Path], bool]) -> list[str]:
        """Enters the file in the result. The notices are about this run, not about the file."""
        source, destination, result = made.source, made.destination, made.result
        output, failed = destination.output, destination.failed_output
        is_own = self._kinship(output, destination) == Kinship.SAME_CONTENT
        if result.status in (Status.FAILED, Status.REFUSED):
            which = "the same" if is_own and is_current(output) else "the earlier"
            return [f"The earlier output {output} is still there, with {which} choices."] * is_own
        if self._kinship(failed, destination) in (Kinship.SAME_CONTENT, Kinship.SAME_PLACE):
            withdraw(failed)
        if made.staged and result.status == Status.PUBLISHED:
            is_taken = any(output.iterdir()) if output.is_dir() else output.exists()
            commit(made.staged, output, force=self._force, source=source)
            result.output = str(output)
            self._discard_waiting(destination)
            is_lost = is_taken and not is_own
            return [f"Replaced {output}, which was not made from this input."] * is_lost
        if made.staged:
            commit(made.staged, failed, force=self._force, source=source)
            result.failed_output = str(failed)
        if is_aid(output):
            withdraw(output)
            return [f"Removed the preview {output}."]
        is_taken = output.is_file() and not is_own
        return [f"{output} is still there, and was not made from this input."] * is_taken

    def _discard_waiting(self, destination: Destination) -> None:
        for place in waiting_places(destination):
            if self._kinship(place, destination) == Kinship.SAME_CONTENT:
                discard(place, destination)

    def _is_anothers(self, destination: Destination) -> bool:
        """A second memory card can have the first one's path, and so can an edited photo."""
        found = self._kinship(destination.output, destination)
        if found == Kinship.SAME_PLACE and self._kind != Kind.SILHOUETTES:
            return not _show_one_scene(destination.source, destination.output)
        return found == Kinship.OTHER_INPUT

    def _what_else(self, destination: Destination) -> str:
        if self._kinship(destination.output, destination) == Kinship.OTHER_INPUT:
            return "another input"
        # If the input cannot be read, that is the error to give.
        next(clips_in(destination.source))
        return "a picture of this name that shows another scene, or is cropped otherwise"

    def _kinship(self, path: Path, destination: Destination) -> Kinship:
        return kinship(path, destination.source, self._digests.of)

    def _places(self, destination: Destination) -> list[Destination]:
        return walks_beside(destination) if self._gives_walks(destination) else [destination]

    def _gives_walks(self, destination: Destination) -> bool:
        return self._kind == Kind.SILHOUETTES and is_video(destination.source)


def _show_one_scene(source: Path, output: Path) -> bool:
    """By the first frame that can tell, since many videos begin on black."""
    try:
        for first, second in zip(next(clips_in(source)), next(clips_in(output)), strict=False):
            if confirm_same_scene(*at_one_size(first.pixels, second.pixels), people=[]):
                break
    except PrivkitError:
        return False
    return True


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
