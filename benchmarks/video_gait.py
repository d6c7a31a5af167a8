"""Whether gait recognizers know CASIA-B's walkers from a video in which privkit treated them."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import privkit
from benchmarks import casia, videos
from benchmarks.common import Record, print_table, recorded, share
from privkit import Box, Person, Pixels, Sighting
from privkit.testing import installed
from privkit_gait.evaluation.walks.tree import Tree
from privkit_gait.footage.window import colour_of
from privkit_gait.recognition.embedding import embed
from privkit_gait.silhouettes.alignment import Masks, aligned, masks_of

JUDGES = ("judge-motion", "judge-gei")
_FRAMES, _SIZE = 40, (640, 400)
_BODY = (96, 140)
_LANES = [Box(x, y, x + 320, y + 200) for y in (0, 200) for x in (0, 320)]
_VIEWS = ("054", "072", "090", "108", "126")
_STEP = 4
_NOT_GROUND = 30
_EMPTY_GROUND = Box(290, 270, 630, 390)
# Hair, face, top, trousers and shoes end at these shares of the height.
_BANDS = (0.05, 0.14, 0.52, 0.95)
_USE = {"inpainter": "patchwork", "finder": "ground"}
_RUNS: dict[str, dict[str, Any]] = {
    "gait": {"others": "gait"},
    "gait-high": {"others": "gait", "options": {"gait": {"strength": "high"}}},
}
# Of these, an attacker can read only the shape of what was changed.
_SHAPES = {"cover": "redact", "seam": "remove"}


@dataclass(frozen=True)
class _Walker:
    subject: str
    lane: Box
    bodies: Masks
    """In the lane, for each frame."""


def _walkers(root: Path) -> Iterator[_Walker]:
    for number, folder in enumerate(sorted(root.iterdir())):
        walk = np.load(folder / "nm-05" / f"{_VIEWS[number % len(_VIEWS)]}.npy") > 0
        start, lane = max(0, len(walk) - _FRAMES) // 2, _LANES[number % len(_LANES)]
        bodies = np.zeros((_FRAMES, lane.height, lane.width), bool)
        for index, frame in enumerate(walk[start : start + _FRAMES]):
            place = Box(0, 0, *_BODY).moved(190 - _STEP * index, 30)
            bodies[index][place.slices] = (
                cv2.GaussianBlur(cv2.resize(frame.astype(np.float32), _BODY), (0, 0), 1) > 0.5
            )
        yield _Walker(folder.name, lane, bodies)


def _filmed(walkers: Sequence[_Walker], backdrop: Pixels, seed: int) -> Iterator[Pixels]:
    rng = np.random.default_rng(seed)
    bands = np.searchsorted(_BANDS, (np.arange(200) - 30) / _BODY[1])
    outfits = [
        np.array([(40, 30, 25), (205, 160, 135), *rng.integers(15, 70, (2, 3)), (30, 30, 30)])[
            bands
        ]
        for _ in walkers
    ]
    folds = cv2.GaussianBlur(rng.normal(0, 50, (200, 320)), (0, 0), 2)[..., None]
    for index in range(_FRAMES):
        frame = backdrop.astype(float)
        for walker, outfit in zip(walkers, outfits, strict=True):
            clothes = outfit[:, None] + np.roll(folds, -_STEP * index, axis=1)
            np.copyto(frame[walker.lane.slices], clothes, where=walker.bodies[index][..., None])
        yield (frame + rng.normal(0, 1.5, frame.shape)).clip(0, 255).astype(np.uint8)


class _KnownGround:
    """Stands in for the first search, since detectors miss many of these painted figures."""

    def __init__(self, backdrop: Pixels) -> None:
        self._backdrop = backdrop

    def find(self, pixels: Pixels) -> list[Sighting]:
        differs = (cv2.absdiff(pixels, self._backdrop).max(axis=2) > _NOT_GROUND).view(np.uint8)
        solid = cv2.morphologyEx(differs, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        places = ((lane, cv2.boundingRect(solid[lane.slices])) for lane in _LANES)
        return [Sighting(Box(x, y, x + w, y + h).moved(*lane[:2])) for lane, (x, y, w, h) in places]

    def sweep(self, pixels: Pixels) -> Sequence[Sighting]:
        return privkit.load_backends().get(privkit.PERSON_FINDER).sweep(pixels)


def _as_finder(backdrop: Pixels) -> privkit.Backend:
    return privkit.Backend(
        "ground", roles=(privkit.PERSON_FINDER,), load=lambda _: _KnownGround(backdrop)
    )


def _treat(run: str, backdrop: Pixels, path: Path, outputs: Path) -> Record:
    with installed(_as_finder(backdrop)):
        report = privkit.protect(
            path,
            outputs / path.name,
            use=_USE,
            keep_failed=True,
            force=True,
            redo=True,
            seed=0,
            **_RUNS[run],
        )
    (result,) = report.results
    return {"output": result.output or result.failed_output, "verdict": result.verdict}


def _read_back(output: Path, lane: Box) -> Masks:
    """As an attacker would who knows the colours."""
    colours = {colour_of(Person(n, {})) for n in range(9)}
    lanes = (pixels[lane.slices] for pixels in videos.frames_of(output))
    return aligned(np.any([videos.is_near(p, colour, 70) for colour in colours], 0) for p in lanes)


def _changed(source: Pixels, choice: str, backdrop: Pixels) -> Masks:
    """Every changed pixel, which is more than an attacker could tell from the saved video."""
    with installed(_as_finder(backdrop)):
        output, _ = privkit.protect_array(source, others=choice, use=_USE, audit=False, seed=0)
    return np.asarray(np.not_equal(np.asarray(output), source).any(axis=3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", action="append", choices=[*_RUNS, *_SHAPES], help="default: all")
    parser.add_argument("--judge", action="append", choices=JUDGES, help="default: both")
    arguments, root = parser.parse_args(), casia.tree(casia.TEST_SUBJECTS)
    everyone = list(_walkers(root))
    ground = next(videos.frames_of(videos.clip("vtest-10s.avi")))[_EMPTY_GROUND.slices]
    backdrop = np.asarray(cv2.resize(ground, _SIZE), np.uint8)
    walks: dict[str, list[Masks]] = {"outline": [aligned(each.bodies) for each in everyone]}
    groups = [everyone[at : at + len(_LANES)] for at in range(0, len(everyone), len(_LANES))]
    for number, group in enumerate(groups):
        path = videos.FOLDER / f"casia-{number}.mp4"
        if not path.exists():
            videos.write(path, _filmed(group, backdrop, number))
        for run in arguments.run or [*_RUNS, *_SHAPES]:
            if run in _SHAPES:
                changed = _changed(np.stack([*videos.frames_of(path)]), _SHAPES[run], backdrop)
                read = [aligned(changed[:, *each.lane.slices]) for each in group]
            else:
                record = recorded(f"video/casia-{run}", path, partial(_treat, run, backdrop))
                print(f"{run}, clip {number}: {record['verdict']}")
                read = [_read_back(Path(record["output"] or path), each.lane) for each in group]
            walks.setdefault(run, []).extend(read)
    subjects = [each.subject for each in everyone]
    _judge(walks, subjects, Tree(root, "nm-0[1-4]"), arguments.judge or JUDGES)


def _judge(
    walks: dict[str, list[Masks]], subjects: list[str], tree: Tree, judges: Sequence[str]
) -> None:
    known = [aligned(masks_of(privkit.read_sequence(entry.path))) for entry in tree.gallery]
    rows = {run: [run, share(sum(map(np.any, each)), len(each))] for run, each in walks.items()}
    for judge in map(casia.recognizer, judges):
        gallery = np.stack([embed(judge, walk) for walk in known])
        for run, probes in walks.items():
            hits = [
                tree.gallery[int((gallery @ embed(judge, walk)).argmax())].subject == subject
                for walk, subject in zip(probes, subjects, strict=True)
                if len(walk)
            ]
            rows[run].append(share(sum(hits), len(hits)))
    print_table([["Silhouettes", "Read back", *judges], *rows.values()])


if __name__ == "__main__":
    main()
