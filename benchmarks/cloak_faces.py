"""Whether LFW's faces are found, or matched to other photos of the person, after the cloak."""

from pathlib import Path

import cv2
import numpy as np

import privkit
from benchmarks.cloak import finds_of, upload
from benchmarks.common import Record, load, print_table, recorded, share
from benchmarks.faces import halves, judge, lfw_people, photos_of
from privkit import Box

_USE = {"face-embedder": "dlib", "finder": "yolox-nano"}
_MIDDLE = Box(115, 115, 135, 135)


def measure(person: Path, folder: Path) -> Record:
    photo, *others = map(load, photos_of([person]))
    backends = privkit.load_backends(use=_USE)
    finder, embedder = backends.get(privkit.FACE_FINDER), backends.get(privkit.FACE_EMBEDDER)
    face, *faces = (
        max(finder.find_faces(each), key=lambda f: _MIDDLE.share_inside(f.box) + f.score)
        for each in (photo, *others)
    )
    known = np.array([embedder.embed_face(*pair) for pair in zip(others, faces, strict=True)])
    options = {"cloak": {"effort": "quick"}}
    cloaked, _ = privkit.protect_array(
        photo, others="cloak", options=options, use=_USE, seed=0, audit=False
    )
    assert cloaked is not None
    record: Record = {"psnr": cv2.PSNR(photo, cloaked)}
    for when, pixels in (("before", upload(photo, 1)), ("after", upload(cloaked, 1))):
        found = finds_of("yunet-detector", pixels)
        record[when] = {
            "Found by YuNet, which was attacked": any(f.box.iou(face.box) > 0.3 for f in found),
            "Found by dlib's HOG finder, which was not": judge(pixels)[0],
            "Matched to any other photo by dlib, which was attacked": bool(
                (known @ embedder.embed_face(pixels, face) > embedder.threshold).any()
            ),
        }
    return record


def main() -> None:
    people = [each for each in halves(lfw_people())["Held out"] if len(photos_of([each])) > 1]
    records = [recorded("cloak-faces", person, measure) for person in people]
    rows = [
        [
            what,
            *(
                share(sum(r[when][what] for r in records), len(records))
                for when in ("before", "after")
            ),
        ]
        for what in records[0]["after"]
    ]
    print_table([["After JPEG 75", "Without the cloak", "With it"], *rows])
    print(f"PSNR {np.mean([record['psnr'] for record in records]):.1f} dB")


if __name__ == "__main__":
    main()
