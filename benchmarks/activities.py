"""How the swap's guide search classes photos that MPII's authors labelled with an activity.

python -m benchmarks.activities
"""

import csv
from pathlib import Path

import privkit
from benchmarks.common import load, photos, plan_for, print_table, share
from privkit import Box, Manifold
from privkit_swap.bodies.search import crop_view, find_guide, rank_activities, view_around
from privkit_swap.roles import BODY_DESCRIBER

_TOP = 3


def categories(folder: Path) -> dict[str, str]:
    with (folder / "labels.csv").open(newline="") as file:
        return {row["file"]: row["category"] for row in csv.DictReader(file)}


def main() -> None:
    paths = photos("mpii-activities")
    labels = categories(paths[0].parent)
    backends, manifold = privkit.load_backends(), Manifold.shipped("bodies")
    describer, embedder = backends.get(BODY_DESCRIBER), backends.name(BODY_DESCRIBER)
    rows = [["Photo", "MPII's label", "Classed as", "The label's rank of 20", "Guide"]]
    ranks = []
    for path in paths:
        # The label is the photo's, so it is held against the largest person. Nobody is blanked.
        boxes = [Box(*find.box) for find in plan_for(path).inputs[0].found]
        view = view_around(max(boxes, key=lambda box: box.area))
        look = describer.embed_photo(crop_view(load(path), view))
        guide, label = find_guide(manifold, look, embedder), labels[path.name]
        ranks.append(rank_activities(manifold, look).index(label) + 1)
        rows.append([path.name, label, guide.activity, str(ranks[-1]), guide.description])
    print_table(rows)
    print(f"Right: {share(ranks.count(1), len(ranks))}.")
    print(f"Among the closest {_TOP}: {share(sum(rank <= _TOP for rank in ranks), len(ranks))}.")


if __name__ == "__main__":
    main()
