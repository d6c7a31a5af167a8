"""PETS with everyone covered, and with each labelled walker kept in turn."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks import videos
from benchmarks.common import Record, print_columns, recorded, share
from benchmarks.video_tracks import PARTS, numbers_by_track, pets_labels, pets_people, pets_plan
from privkit import Box, Mask, Pixels, union_within

_COVERED_FROM, _SHOWS_FROM = 0.8, 0.7
_MOVED_LEVELS = 30
# With less of their box in view, someone is behind the sign or behind another.
_IN_VIEW_FROM = 0.15


@cache
def _empty_scene() -> Pixels:
    frames = islice(videos.frames_of(videos.clip("pets-40s.avi")), 0, None, 16)
    return np.asarray(np.median(list(frames), axis=0), np.uint8)


def _covers(numbers: Sequence[int], output: Path) -> Iterator[tuple[Pixels, NDArray[np.bool_]]]:
    source, kept = videos.clip("pets-40s.avi"), ",".join(map(str, numbers))
    flags = ["--plan", pets_plan(), "--no-audit", videos.MARKED, "--set=redact.rim=false"]
    flags += [f"--person={each}=keep" for each in numbers] + [f"--same={kept}"] * (len(numbers) > 1)
    videos.privkit_command("apply", source, *flags, output=output)
    for original, saved in zip(videos.frames_of(source), videos.frames_of(output), strict=True):
        yield original, videos.is_near(saved, videos.MARKER)


def _own_pixels(original: Pixels, box: Box, others: Sequence[Box]) -> NDArray[np.bool_]:
    """The labels are boxes. So this is what moved in theirs, less the boxes of nearer people."""
    moved = cv2.absdiff(original[box.slices], _empty_scene()[box.slices]).max(axis=2)
    nearer = (Mask.filled(other) for other in others if other.bottom > box.bottom)
    return np.asarray((moved > _MOVED_LEVELS) & ~union_within(nearer, box))


def measure(name: Path, folder: Path, track: int | None, numbers: Sequence[int]) -> Record:
    labels, frames = pets_labels(), []
    for at, (original, covered) in enumerate(_covers(numbers, folder / f"{name}.mp4")):
        bounds = Box(0, 0, covered.shape[1], covered.shape[0])
        others = {each: box.intersection(bounds) for each, box in labels[at].items()}
        frame: Record = {"picture": covered.mean(), "shows": None}
        if track in others:
            box = others.pop(track)
            own = _own_pixels(original, box, list(others.values()))
            if own.mean() >= _IN_VIEW_FROM:
                frame["shows"] = bool(1 - covered[box.slices][own].mean() >= _SHOWS_FROM)
            covered[box.slices] = True
        frame["bare"] = [
            t for t, box in others.items() if covered[box.slices].mean() < _COVERED_FROM
        ]
        frames.append(frame | {"boxes": len(others)})
    return {"frames": frames}


def run(track: int | None, numbers: Sequence[int]) -> list[Record]:
    name, how = Path(f"keep-{track}"), partial(measure, track=track, numbers=numbers)
    return list(recorded("video/keeping", name, how)["frames"])


def column(frames: range, hidden: list[Record], kept: list[list[Record]]) -> dict[str, str]:
    boxes, bare = (sum(f(hidden[at]) for at in frames) for f in (_boxes, _bare))
    shows = [run[at]["shows"] for run in kept for at in frames if run[at]["shows"] is not None]
    exposed = sum(len({*run[at]["bare"]} - {*hidden[at]["bare"]}) for run in kept for at in frames)
    return {
        "Labelled boxes covered": share(boxes - bare, boxes),
        "Picture covered": f"{np.mean([hidden[at]['picture'] for at in frames]):.1%}",
        "Frames in which the kept walker shows": share(sum(shows), len(shows)),
        "Other boxes exposed by keeping": share(
            exposed, sum(_boxes(run[at]) for run in kept for at in frames)
        ),
    }


def _boxes(frame: Record) -> int:
    return int(frame["boxes"])


def _bare(frame: Record) -> int:
    return len(frame["bare"])


def main() -> None:
    hidden = run(None, [])
    kept = [run(*each) for each in numbers_by_track(pets_people(), pets_labels()).items()]
    print_columns({name: column(frames, hidden, kept) for name, frames in PARTS.items()})


if __name__ == "__main__":
    main()
