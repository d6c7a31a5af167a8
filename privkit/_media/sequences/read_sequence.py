"""Silhouette sequences in and out. An output is strictly binary, in its input's value range."""

import io
import os
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from privkit._media.limits import refuse_large_array, refuse_large_sequence
from privkit._media.medium import Saved
from privkit._media.sequences.array_pickle import dump_array, load_array
from privkit._media.sequences.find_sequences import ARRAY_SUFFIXES, frame_files
from privkit._media.sequences.frame_folder import FrameFolder
from privkit._media.sequences.silhouettes import body_of, body_value, check_shape, silhouette_clip
from privkit._types.clip import Clip
from privkit._types.errors import PrivkitError, describe

_NPY_MAGIC = b"\x93NUMPY"
_LONGEST_HEADER = 2**16
_LOSSY = "JPEG frames are only nearly binary. Give an output that ends in .npy."
_MANY_SIZES = (
    "Each frame keeps its own size, and the sizes can show the person's steps. To avoid that, give "
    "an output that ends in .npy."
)


class SequenceMedium:
    """`suffix` is the output's: .npy or .pkl, "" for a folder, or None for no file at all."""

    def __init__(self, stored: NDArray[Any] | FrameFolder, suffix: str | None = None) -> None:
        self._folder = stored if isinstance(stored, FrameFolder) else None
        if isinstance(stored, FrameFolder):
            planes, self._dtype = stored.planes, next(stored.planes()).dtype
        else:
            check_shape(stored)
            planes, self._dtype = stored.__iter__, stored.dtype
        self._top = body_value(planes)
        self._suffix = suffix
        self.clip = silhouette_clip(planes, self._top)

    def as_array(self, clip: Clip) -> NDArray[Any]:
        array = np.zeros((len(clip), clip.height, clip.width), self._dtype)
        for plane, frame in zip(array, clip, strict=True):
            plane[body_of(frame)] = self._top
        return array

    def save(self, treated: Clip, visible: Clip) -> Saved:
        if self._folder and self._suffix == "":
            files = self._folder.encode(map(body_of, treated))
            written = FrameFolder(files)
            notices = (_LOSSY,) * self._is_lossy + (_MANY_SIZES,) * written.has_many_sizes
            clip = silhouette_clip(written.planes, self._top)
            return Saved(clip, files, not self._is_lossy, notices=notices)
        array, data = self.as_array(treated), None
        if self._suffix:
            data = dump_array(array) if self._suffix == ".pkl" else _npy_bytes(array)
            array = _decode_array(io.BytesIO(data))
        return Saved(silhouette_clip(array.__iter__, self._top), data)

    def reopen(self, output: Path) -> Saved:
        saved = open_sequence(output)
        return Saved(saved.clip, b"", not saved._is_lossy)

    @property
    def _is_lossy(self) -> bool:
        return bool(self._folder and "JPEG" in self._folder.formats.values())


def open_sequence(path: Path, suffix: str | None = None) -> SequenceMedium:
    try:
        if path.is_dir():
            if not (frames := frame_files(path)):
                raise PrivkitError("The folder holds no frames.")
            refuse_large_sequence(frames=len(frames))
            refuse_large_sequence(size=sum(frame.stat().st_size for frame in frames))
            return SequenceMedium(FrameFolder({f.name: f.read_bytes() for f in frames}), suffix)
        if path.exists() and not (path.is_file() and path.suffix.lower() in ARRAY_SUFFIXES):
            raise PrivkitError("A silhouette sequence is a folder of frames, a .npy or a .pkl.")
        refuse_large_sequence(size=path.stat().st_size)
        with path.open("rb") as file:
            return SequenceMedium(_decode_array(file), suffix)
    except OSError as error:
        raise PrivkitError(f"{describe(error)}.") from error


def read_sequence(path: str | os.PathLike[str]) -> Clip:
    """A folder of frames, a `.npy` or a `.pkl` as a clip in which the body is 255."""
    try:
        return open_sequence(Path(path)).clip
    except PrivkitError as error:
        raise PrivkitError(f"{path}: {error}") from error


def _npy_bytes(array: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def _decode_array(file: IO[bytes]) -> NDArray[Any]:
    is_npy = file.read(len(_NPY_MAGIC)) == _NPY_MAGIC
    file.seek(0)
    if not is_npy:
        return load_array(file)
    try:
        is_first_version = npy.read_magic(file) == (1, 0)
        if not is_first_version:
            if int.from_bytes(file.read(4), "little") > _LONGEST_HEADER:
                raise PrivkitError("Its header is far too long for an array of silhouettes.")
            file.seek(npy.MAGIC_LEN)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
        refuse_large_array(shape, dtype.itemsize)
        file.seek(0)
        return np.asarray(np.load(file, allow_pickle=False))
    except (ValueError, EOFError, SyntaxError, TypeError, TokenError) as error:
        raise PrivkitError("The file is cut short, or holds objects and not numbers.") from error
