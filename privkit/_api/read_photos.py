"""`read_photos`: a folder of photos, for plugins that build something from one."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from privkit._media.photos.read_photo import read_photo
from privkit._media.sorts import has_photo_suffix
from privkit._output.paths import walk
from privkit._types.clip import Pixels
from privkit._types.errors import PrivkitError
from privkit._types.settings import Progress, no_progress


def read_photos(
    folder: str | PathLike[str], progress: Progress = no_progress
) -> Iterator[tuple[Path, Pixels]]:
    """Each photo in a folder and below it, upright, in a fixed order.

    A folder without photos is an error at once, and a damaged photo when its turn comes.
    """
    root = Path(folder)
    if not root.is_dir():
        raise PrivkitError(f"{root} is not a folder.")
    paths = [path for path in walk(root) if has_photo_suffix(path)]
    if not paths:
        raise PrivkitError(f"There are no photos in {root}.")

    def read(done: int, path: Path) -> tuple[Path, Pixels]:
        progress(f"Reading {root}", done / len(paths))
        try:
            return path, read_photo(path).pixels
        except PrivkitError as error:
            raise PrivkitError(f"{path}: {error}") from error

    return (read(done, path) for done, path in enumerate(paths))
