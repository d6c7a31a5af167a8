import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import privkit
from privkit.testing import installed
from tests.helpers import USE, backend
from tests.videos import COVER, Eyes, read, scene, shown, write

EYES = {**USE, "finder": "eyes"}
STORED = Path(__file__).with_name("stored")


@pytest.fixture(autouse=True)
def plan():
    """Someone stands on the right, and another enters from the left."""
    write("in.mp4", [scene({1: 150, 2: -50 + 4 * i}) for i in range(30)])
    with installed(backend("eyes", Eyes())):
        privkit.find_people("in.mp4", plan="plan.json", preview="who.png", use=EYES)
        yield json.loads(Path("plan.json").read_text())


def apply(plan, output="out.mp4", **settings):
    Path("plan.json").write_text(json.dumps(plan))
    return privkit.protect("in.mp4", output, plan="plan.json", use=EYES, **settings).results[0]


def test_people_lists_tracks_by_first_appearance_and_draws_a_strip_for_each(cli):
    run = cli("people", "in.mp4", "--use=finder=eyes", "--use=face-finder=fake", fakes=False)
    lines = [line.split() for line in run.stdout.splitlines()[1:]]
    assert [(line[1], line[6]) for line in lines] == [
        ("1", "0:00.00-0:01.16"),
        ("2", "0:00.32-0:01.16"),
    ]
    with Image.open("who.png") as preview:
        strips = np.asarray(preview)[-360:]
    assert all(shown(strip[:, 84:]) > 10 * 2000 for strip in (strips[:180], strips[180:]))


def test_a_plan_gives_the_same_video_as_numbers_do(plan):
    plan["inputs"][0]["people"][0]["choice"] = "keep"
    assert apply(plan).verdict == "2 tracks found: 1 treated, 1 kept."
    privkit.protect("in.mp4", "direct.mp4", people={1: "keep"}, use=EYES)
    assert Path("out.mp4").read_bytes() == Path("direct.mp4").read_bytes()
    assert all(shown(p[:, 140:]) > 1000 and not shown(p[:, :140]) for p in read("out.mp4"))


def test_an_added_box_is_covered_for_its_seconds(plan):
    plan["inputs"][0]["people"].append({"box": [110, 98, 130, 118], "seconds": [0.21, 0.41]})
    assert apply(plan).status == "published"
    covered = [np.abs(p[100:116, 112:128] - float(COVER)).max() < 8 for p in read("out.mp4")]
    assert np.flatnonzero(covered).tolist() == list(range(5, 11))


def test_a_deleted_track_is_left_as_it_is(plan):
    del plan["inputs"][0]["people"][0]
    result = apply(plan)
    assert all(shown(pixels[:, 140:]) > 1000 for pixels in read("out.mp4"))
    assert [(each.kind, each.spots[0].person) for each in result.concerns] == [("dismissed", 1)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda entry: entry["people"][0].update(box=[0, 0, 9, 9]), "cannot change"),
        (lambda entry: entry["people"][0].update(seconds=[0, 0.5]), "cannot change"),
        (
            lambda entry: entry["people"].append({"box": [0, 0, 9, 9], "seconds": [3, 1]}),
            "from, to",
        ),
        (
            lambda entry: entry["people"].append({"box": [0, 0, 9, 9], "seconds": ["0:01", 2]}),
            "two numbers",
        ),
        (lambda entry: entry["tracks"][0]["path"].append([30, 0, [[0, 0, 9, 9]]]), "outside"),
    ],
)
def test_a_plan_that_cannot_be_right_is_refused(plan, change, message):
    change(plan["inputs"][0])
    with pytest.raises(privkit.UsageError, match=message):
        apply(plan)


def test_a_box_after_the_end_is_refused(plan):
    plan["inputs"][0]["people"].append({"box": [0, 0, 9, 9], "seconds": [60, 70]})
    result = apply(plan)
    assert (result.status, "only 1.20 long" in result.verdict) == ("refused", True)


def test_a_stored_plan_of_version_2_opens_whole():
    stored = STORED / "plan-v2.json"
    assert json.loads(privkit.Plan.load(stored).to_json()) == json.loads(stored.read_text())
