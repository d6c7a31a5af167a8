"""What dlib makes of LFW after `face replace`. Unless it is named, it takes no part."""

import argparse
import os
import zlib
from functools import partial
from pathlib import Path

import numpy as np

import privkit
from benchmarks.common import RESULTS, Record, load, print_columns, recorded, share
from benchmarks.faces import USUAL_DISTANCE, halves, judge, lfw_people, photos_of

SEEDS = (0, 1, 2)


def _judged(path: Path) -> Record:
    is_found, vector = judge(load(path))
    return {"found": is_found, "vector": vector.tolist()}


def removed(photo: Path, seed: int, embedder: str | None) -> tuple[Record, Path]:
    run = f"lfw-removed-{embedder}-{seed}"
    return recorded(run, photo, partial(_remove, seed, embedder)), RESULTS / run / photo.name


def _remove(seed: int, embedder: str | None, photo: Path, outputs: Path) -> Record:
    """A photo that is not written counts as the original. LFW has no children to look for."""
    output, use = outputs / photo.name, {"face-embedder": embedder} if embedder else {}
    (result,) = privkit.protect(
        photo,
        output,
        others="face",
        options={"face": {"cover_children": False}},
        use=use,
        seed=seed + zlib.crc32(photo.name.encode()),
        offline=True,
        force=True,
        redo=True,
    ).results
    central = [
        person.treated_by
        for person in result.people
        if person.box[0] < 125 < person.box[2] and person.box[1] < 125 < person.box[3]
    ]
    facts = {"published": bool(result.output), "swapped": central == [["face"]]}
    return _judged(output if result.output else photo) | facts


def _column(probes: list[tuple[Path, Record]], gallery: dict[Path, Record]) -> dict[str, str]:
    first = as_source = 0
    matches: dict[bool, list[bool]] = {True: [], False: []}
    for photo, probe in probes:
        distances = {
            other: float(np.linalg.norm(np.subtract(probe["vector"], record["vector"])))
            for other, record in gallery.items()
        }
        as_source += distances.pop(photo) < USUAL_DISTANCE
        first += min(distances, key=lambda other: distances[other]).parent == photo.parent
        for other, distance in distances.items():
            matches[other.parent == photo.parent].append(distance < USUAL_DISTANCE)

    def count(name: str) -> str:
        values = [probe[name] for _, probe in probes if name in probe]
        return share(sum(values), len(values)) if values else ""

    return {
        "Rank-1": share(first, len(probes)),
        "Same-person pairs matched": share(sum(matches[True]), len(matches[True])),
        "Pairs with other people matched": f"{np.mean(matches[False]):.1%}",
        "Matched to the source photo": share(as_source, len(probes)),
        "A face is detected": count("found"),
        "Swapped, not redacted": count("swapped"),
        "Published": count("published"),
    }


def _stranger(photo: Path, gallery: dict[Path, Record]) -> Record:
    """The synthetic face, untouched, that dlib finds the fifth most like this person."""
    folder = Path(os.environ["PRIVKIT_MODELS"], "synthetic-faces")
    strangers = [recorded("strangers", p, lambda p, _: _judged(p)) for p in folder.glob("*.jpg")]
    own = np.array(gallery[photo]["vector"])
    return sorted(strangers, key=lambda each: float(np.linalg.norm(own - each["vector"])))[4]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=("Held out", "Tuning"), default="Held out")
    parser.add_argument("--embedder", help="a face embedder to choose with; default: none")
    parser.add_argument("--seeds", type=int, default=len(SEEDS))
    asked = parser.parse_args()
    gallery = {
        photo: recorded("lfw-original", photo, lambda path, _: _judged(path))
        for photo in photos_of(lfw_people())
    }
    photos, seeds = photos_of(halves(lfw_people())[asked.half]), SEEDS[: asked.seeds]
    probes = {
        "Unprotected": [(photo, gallery[photo]) for photo in photos],
        "New faces": [(p, removed(p, seed, asked.embedder)[0]) for seed in seeds for p in photos],
        "A similar stranger": [(photo, _stranger(photo, gallery)) for photo in photos],
    }
    print_columns({name: _column(each, gallery) for name, each in probes.items()})


if __name__ == "__main__":
    main()
