"""Peak memory of whole commands, on a clip and on one ten times as long."""

from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from benchmarks import video_faces, videos
from benchmarks.common import Record, print_table, recorded


def _walk(frames: int) -> Path:
    """DAVIS's walker, forwards and backwards."""
    path = videos.FOLDER / f"lucia-{frames}.mp4"
    if not path.exists():
        there = list(videos.frames_of(videos.clip("davis-lucia.mp4")))
        videos.write(path, islice(cycle(there + there[::-1]), frames))
    return path


def _run(command: str, path: Path, outputs: Path) -> Record:
    return videos.privkit_command(*command.split(), path, output=outputs / path.name)


def main() -> None:
    cases: dict[str, tuple[Callable[[int], Path], int]] = {
        "face redact": (video_faces.clip, 100),
        "body remove --use=inpainter=patchmatch": (_walk, 30),
    }
    rows = [["Command", "Frames", "MB", "Ratio", "Seconds", "Exit codes"]]
    for command, (clip, frames) in cases.items():
        run = f"video/memory-{'-'.join(command.split()[:2])}"
        short, long = (
            recorded(run, clip(n), partial(_run, command)) for n in (frames, 10 * frames)
        )
        megabytes, seconds, codes = (
            f"{short[key]:.0f} and {long[key]:.0f}" for key in ("megabytes", "seconds", "exit")
        )
        ratio = f"{long['megabytes'] / short['megabytes']:.2f}"
        rows.append([command, f"{frames} and {10 * frames}", megabytes, ratio, seconds, codes])
    print_table(rows)


if __name__ == "__main__":
    main()
