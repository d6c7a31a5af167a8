"""Who gets a stand-in, how closely it follows them, and whether a re-identifier knows them."""

import argparse
import os
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from numpy.typing import NDArray

import privkit
from benchmarks import videos
from benchmarks.common import (
    Record,
    cloak_photos,
    labelled_people,
    load,
    number_of,
    plan_for,
    recorded,
    share,
)
from benchmarks.video_tracks import pets_labels
from privkit import Box, Pixels
from privkit_avatar.check import joints_near

_LARGE_FROM, _FOUND_IOU = 96, 0.3
_PETS_PART = range(250, 350)
_SIGNS = ("bird", "help", "learn")


def measure_photo(photo: Path, folder: Path) -> Record:
    plan = plan_for(photo)
    (result,) = privkit.protect(
        photo, folder / photo.name, plan=plan, others="avatar", keep_failed=True, force=True, seed=0
    ).results
    before, after = load(photo), load(result.output or result.failed_output or photo)
    drawn = {person.number for person in result.people if "avatar" in person.treated_by}
    large = [box for box, _ in labelled_people(photo) if max(box.width, box.height) >= _LARGE_FROM]
    boxes = [box for box in large if number_of(box, plan) in drawn]
    backends = privkit.load_backends()
    judge, poser = backends.get(privkit.CLOAK_JUDGE), backends.get(privkit.LANDMARKER)
    was, now = (
        np.array([any(box.iou(each.box) >= _FOUND_IOU for each in finds) for box in boxes], bool)
        for finds in (judge.detect(pixels, judge.threshold) for pixels in (before, after))
    )
    poses = zip(*(poser.find_landmarks(pixels, boxes) for pixels in (before, after)), strict=True)
    joints = np.sum([(0, 0), *(joints_near(old, new) for old, new in poses if old)], axis=0)
    return {
        "Photos saved": [int(bool(result.output)), 1],
        "Labelled people of 96 pixels and over with a figure": [len(boxes), len(large)],
        "Figures that FastestDet finds, of those it found": [
            int((was & now).sum()),
            int(was.sum()),
        ],
        "Joints near the source's": joints.tolist(),
    }


def measure_sign(clip: Path, folder: Path) -> Record:
    output = folder / f"{clip.stem}.mp4"
    run = videos.privkit_command("body", "swap", "--mode=avatar", clip, output=output)
    backends, joints, hands, frames = privkit.load_backends(), np.zeros(2), np.zeros(3), 0
    poser, finder = backends.get(privkit.LANDMARKER), backends.get(privkit.HAND_FINDER)
    for before, after in zip(videos.frames_of(clip), videos.frames_of(output), strict=True):
        frames += 1
        middle = Box(140, 20, 520, 480)
        (old,), (new,) = (poser.find_landmarks(each, [middle]) for each in (before, after))
        if not old or frames % 3:
            continue
        joints += joints_near(old, new)
        trunk = np.linalg.norm(np.subtract(*old.points[[[11, 12], [23, 24]], :2].mean(axis=1)))
        for hand in finder.find_hands(before, [middle]):
            drawn = finder.find_hands(after, [hand.box.grown(hand.box.height)])
            errors = [np.linalg.norm((each.points - hand.points)[:, :2], axis=1) for each in drawn]
            near = max(((each <= trunk / 5).sum() for each in errors), default=0)
            hands += (1, bool(drawn), near)
    return {
        "Clips saved": [int(run["exit"] == 0), 1],
        "Frames, and seconds": [frames, run["seconds"]],
        "Joints near the source's": joints.tolist(),
        "Hands that are read on the figure": [hands[1], hands[0]],
        "Their joints near the source's": [hands[2], 21 * hands[1]],
    }


def reidentify() -> None:
    """The gallery is the source outside the treated part, a crop from every tenth frame."""
    source, labels, part = videos.clip("pets-40s.avi"), pets_labels(), videos.FOLDER / "part.mp4"
    weights = Path(os.environ["PRIVKIT_MODELS"], "osnet_x0_25_msmt17.onnx")
    osnet = onnxruntime.InferenceSession(weights)

    def embed(pixels: Pixels, box: Box) -> NDArray[np.float32]:
        crop = cv2.resize(pixels[box.slices], (128, 256)) / 255
        image = ((crop - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)).transpose(2, 0, 1)
        (given,) = osnet.get_inputs()
        batch = np.array([image] * (given.shape[0] if isinstance(given.shape[0], int) else 1), "f")
        vector = osnet.run(None, {given.name: batch})[0][0]
        return np.asarray(vector / np.linalg.norm(vector))

    def crops(path: Path, first: int) -> list[tuple[int, int, NDArray[np.float32]]]:
        frames = islice(enumerate(videos.frames_of(path), first), 0, None, 10)
        return [
            (at, n, embed(pixels, box)) for at, pixels in frames for n, box in labels[at].items()
        ]

    videos.write(part, islice(videos.frames_of(source), _PETS_PART.start, _PETS_PART.stop), 10)
    gallery = [each for each in crops(source, 0) if each[0] not in _PETS_PART]
    vectors, known = np.array([each[2] for each in gallery]), {each[1] for each in gallery}
    print(f"Chance among {len(known)} tracks: {1 / len(known):.1%}")
    for choice in ("keep", "avatar", "remove"):
        output = part if choice == "keep" else videos.FOLDER / f"part-{choice}.mp4"
        if not output.exists():
            print(videos.privkit_command("apply", part, f"--others={choice}", output=output))
        probes = [each for each in crops(output, _PETS_PART.start) if each[1] in known]
        named = sum(gallery[(vectors @ vector).argmax()][1] == n for _, n, vector in probes)
        print(f"OSNet's rank-1 after '{choice}': {share(named, len(probes))}")


def _print_totals(records: list[Record]) -> None:
    for what in records[0]:
        print(f"{what}: {share(*np.sum([each[what] for each in records], axis=0).astype(int))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("photos", "signs", "pets"))
    match parser.parse_args().part:
        case "photos":
            _print_totals([recorded("avatar", each, measure_photo) for each in cloak_photos()])
        case "signs":
            clips = (videos.clip(f"signs/{name}.mkv") for name in _SIGNS)
            _print_totals([recorded("avatar-signs", each, measure_sign) for each in clips])
        case _:
            reidentify()
