"""What dlib makes of LFW after `face remove`. dlib takes no part in making the outputs."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

import privkit
from benchmarks.common import Record, load, print_columns, recorded, share
from benchmarks.faces import USUAL_DISTANCE, halves, judge, lfw_people, photos_of

SEEDS = (0, 1, 2)


def _judged(path: Path) -> Record:
    is_found, vector = judge(load(path))
    return {"found": is_found, "vector": vector.tolist()}


def _remove(seed: int, photo: Path, outputs: Path) -> Record:
    """A photo that is not written counts as the original."""
    output = outputs / photo.name
    (result,) = privkit.protect(
        photo, output, others="face", seed=seed, force=True, redo=True
    ).results
    assert all(backend.name != "dlib" for backend in result.backends)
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="leave the held-out half unseen")
    asked = parser.parse_args()
    gallery = {
        photo: recorded("lfw-original", photo, lambda path, _: _judged(path))
        for photo in photos_of(lfw_people())
    }
    columns = {"Unprotected": _column(list(gallery.items()), gallery)}
    for half, people in halves(lfw_people()).items():
        if not asked.tuning or half == "Tuning":
            probes = [
                (photo, recorded(f"lfw-removed-{seed}", photo, partial(_remove, seed)))
                for seed in SEEDS
                for photo in photos_of(people)
            ]
            columns[half] = _column(probes, gallery)
    print_columns(columns)


if __name__ == "__main__":
    main()
