"""The clips of the video benchmarks, and running whole commands on them."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from benchmarks.common import RESULTS
from privkit import Pixels

FOLDER = RESULTS / "video"
# Far from anything in the clips, so that a cover can be told by its colour after a lossy save.
MARKER = (255, 0, 255)
MARKED = "--set=redact.colour=#{:02x}{:02x}{:02x}".format(*MARKER)


def clip(name: str) -> Path:
    path = Path(os.environ.get("PRIVKIT_TEST_DATA", ""), "video", name)
    if not path.exists():
        raise SystemExit(f"Set PRIVKIT_TEST_DATA to a folder that holds video/{name}.")
    return path


def frames_of(path: Path) -> Iterator[Pixels]:
    with av.open(path) as container:
        for frame in container.decode(video=0):
            yield np.asarray(frame.to_ndarray(format="rgb24"), np.uint8)


def write(path: Path, frames: Iterable[Pixels], fps: int = 25) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"partial-{path.name}")
    with av.open(partial, "w") as container:
        stream = container.add_stream("libx264", fps, {"crf": "16", "preset": "veryfast"})
        for index, pixels in enumerate(frames):
            if not index:
                stream.height, stream.width = pixels.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode())
    partial.rename(path)


def is_near(pixels: Pixels, colour: tuple[int, int, int], levels: int = 90) -> NDArray[np.bool_]:
    return np.asarray(np.abs(pixels.astype(np.int16) - colour).max(axis=2) <= levels)


def timed(*command: object) -> dict[str, float]:
    """The seconds, peak megabytes and exit code of a command."""
    start = time.perf_counter()
    process = subprocess.Popen([str(word) for word in command], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    return {
        "seconds": time.perf_counter() - start,
        "megabytes": usage.ru_maxrss / 1024,
        "exit": os.waitstatus_to_exitcode(status),
    }


def privkit_command(*words: object, output: Path) -> dict[str, float]:
    """A withheld output is moved to `output`, to be scored like any other."""
    output.parent.mkdir(parents=True, exist_ok=True)
    flags = ("-o", output, "--keep-failed", "--force", "--redo", "--quiet", "--seed=0")
    record = timed(sys.executable, "-m", "privkit", *words, *flags)
    if record["exit"] == 3:
        output.with_suffix(f".failed{output.suffix}").replace(output)
    return record
