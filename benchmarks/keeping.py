"""How much of a kept person is left in a photo, and whether the verdict says so."""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import privkit
from benchmarks.common import (
    SMALL_BELOW,
    Record,
    held_out_photos,
    labelled_people,
    load,
    number_of,
    plan_for,
    print_columns,
    recorded,
    share,
    tuning_photos,
)
from privkit import Pixels, Sighting
from privkit.testing import FakeModel, installed

SPLITS = {"held-out": held_out_photos, "tuning": tuning_photos}


class _Blind(FakeModel):
    """Stands in for the second search, which would take most of the time and is not measured."""

    def sweep(self, pixels: Pixels) -> list[Sighting]:
        return []


_BLIND = privkit.Backend("blind", roles=(privkit.SECOND_FINDER,), load=lambda setup: _Blind())


def measure(photo: Path, folder: Path) -> Record:
    """Each labelled person in turn is kept. The engine settles overlaps alike for any method."""
    plan, original, output = plan_for(photo), load(photo), folder / f"{photo.stem}.png"
    people = [(box, mask) for box, mask in labelled_people(photo) if mask.sum() >= SMALL_BELOW]
    if len(plan.inputs[0].people) < 2:
        return {"kept": []}

    def unchanged(choices: dict[int, str]) -> tuple[NDArray[np.bool_], bool]:
        (result,) = privkit.protect(
            photo,
            output,
            plan=plan,
            people=choices,
            use={"second-finder": "blind"},
            keep_failed=True,
            force=True,
            redo=True,
        ).results
        saved = load(str(result.output or result.failed_output))
        return np.asarray((saved == original).all(axis=2)), bool(result.kept_but_covered)

    kept = []
    with installed(_BLIND):
        missed_anyway, _ = unchanged({})
        for box, mask in people:
            if number := number_of(box, plan):
                same, is_reported = unchanged({number: "keep"})
                exposed = same & ~missed_anyway
                others = [float(exposed[other].mean()) for _, other in people if other is not mask]
                shares = {"own": float(same[mask].mean()), "others": max(others, default=0)}
                kept.append(shares | {"reported": is_reported, "number": number})
    return {"kept": kept}


def column(photos: list[Path]) -> dict[str, str]:
    kept = [each for photo in photos for each in recorded("keeping", photo, measure)["kept"]]
    own, others, told = (np.array([e[key] for e in kept]) for key in ("own", "others", "reported"))
    return {
        "With 90% of their labelled pixels unchanged": share((own >= 0.9).sum(), len(kept)),
        "Of the others, named in the verdict": share(told[own < 0.9].sum(), (own < 0.9).sum()),
        "With under half unchanged": share((own < 0.5).sum(), len(kept)),
        "Who expose over 10% of another person": share((others > 0.1).sum(), len(kept)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", action="append", choices=SPLITS, help="default: both")
    print_columns({name: column(SPLITS[name]()) for name in parser.parse_args().run or SPLITS})


if __name__ == "__main__":
    main()
