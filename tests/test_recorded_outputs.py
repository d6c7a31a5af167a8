"""Seeded inputs give the outputs on record, so that moving code cannot change them unnoticed.

After a change that is meant to alter them, `PRIVKIT_RECORD=1 pytest` on this file records anew.
Only whole numbers go into these outputs, so they are the same on every machine.
"""

import hashlib
import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import privkit
from privkit.testing import draw_face, draw_people, draw_walk, installed
from tests import rig, videos
from tests.helpers import USE, backend, painter, protect, protect_array

RECORD = Path(__file__).with_name("stored") / "outputs.json"
PEOPLE = [(10, 20, 50, 110), (53, 10, 90, 100), (125, 60, 175, 140)]
MASK = painter("mask", 30, privkit.Stage.FACE, needs_bodies=False, needs_masks=False)


def group():
    return draw_face(draw_face(draw_people(PEOPLE), (18, 30, 42, 58), 1), (95, 5, 119, 33), 2)


def crossing():
    return np.stack([videos.scene({1: 10 + 6 * at, 2: 170 - 6 * at}) for at in range(24)])


def planned_photo():
    Image.fromarray(group()).save("group.png")
    plan = privkit.find_people("group.png", use=USE)
    people = plan.inputs[0].people
    people[0].choice = "keep"
    people[-1:] = [privkit.PlannedPerson(box=(100, 70, 120, 110))]
    (result,) = protect("group.png", "out.png", plan=plan, others="noise", seed=2).results
    return np.asarray(Image.open("out.png")), result


def walks_on_disk():
    Path("walks/ann").mkdir(parents=True)
    np.save("walks/ann/1.npy", draw_walk())
    settings = {"kind": privkit.Kind.SILHOUETTES, "others": "shift", "seed": 5, "audit": False}
    (result,) = protect("walks", "out", **settings).results
    return np.load("out/ann/1.npy"), result


CASES = {
    "photo": lambda: protect_array(group(), others="noise", seed=1),
    "photo, one kept": lambda: protect_array(group(), others="noise", people={2: "keep"}, seed=1),
    "photo, faces alone": lambda: protect_array(group(), others="mask", seed=1),
    "photo, from a plan": planned_photo,
    "video": lambda: protect_array(crossing(), {"finder": "eyes"}, others="noise", seed=3),
    "walks": walks_on_disk,
}


@pytest.mark.parametrize("case", CASES)
def test_the_output_is_the_one_on_record(case):
    with installed(rig.Noise, rig.Shift, MASK, backend("eyes", videos.Eyes())):
        pixels, result = CASES[case]()
    outcome = {
        "pixels": hashlib.sha256(pixels.tobytes()).hexdigest()[:16],
        "status": result.status,
        "people": [[each.number, each.choice, *each.box] for each in result.people],
        "checks": sorted({each.check for each in result.checks}),
    }
    record = json.loads(RECORD.read_text())
    if os.environ.get("PRIVKIT_RECORD"):
        record[case] = outcome
        lines = [f"  {json.dumps(name)}: {json.dumps(each)}" for name, each in record.items()]
        RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    assert outcome == record[case]
