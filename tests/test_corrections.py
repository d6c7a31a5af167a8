"""What a user can tell privkit that it did not find out: who is one person, and where they are."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import privkit
from privkit import Plan, PlannedPerson, UsageError, Waypoint
from privkit._people.choices import Choices
from privkit._types.settings import Settings
from privkit.testing import FakeModel, draw_people, installed
from tests import videos
from tests.helpers import TWO_PEOPLE, USE, backend, protect, protect_array, read

HEAD_BODY_AND_OTHER = [(20, 5, 40, 28), (10, 34, 52, 110), (100, 10, 140, 100)]
STORED = Path(__file__).with_name("stored") / "plan-v3.json"
EYES = {"finder": "eyes"}
pytestmark = pytest.mark.usefixtures("eyes")


def plan_of(scene):
    Image.fromarray(scene).save("in.png")
    return privkit.find_people("in.png", use=USE)


def test_numbers_that_are_one_person_share_a_choice_and_a_line(cli):
    scene = draw_people(HEAD_BODY_AND_OTHER)
    plan = plan_of(scene)
    flags = ["--same", "1, 2", "--except", 2, "--report", "r.json"]
    assert cli("body", "redact", "in.png", "-o", "out.png", *flags).exit_code == 0
    (result,) = privkit.Report.load("r.json").results
    assert [(p.number, p.choice) for p in result.people] == [(1, "keep"), (3, "redact")]
    assert result.people[0].notes == ["Also numbered 2."]
    assert (read("out.png")[:, :80] == scene[:, :80]).all()

    plan.inputs[0].people[0].same_as, plan.inputs[0].people[0].choice = 2, "keep"
    protect("in.png", "planned.png", plan=plan)
    assert (read("planned.png") == read("out.png")).all()


def test_a_joined_person_is_hidden_in_every_part():
    pixels, result = protect_array(draw_people(HEAD_BODY_AND_OTHER), same=[(1, 2)])
    assert (len(result.people), FakeModel().find(pixels)) == (2, [])


def test_two_tracks_become_one_and_both_are_kept():
    frames = np.stack([videos.scene({1: 20 + at}, backdrop=at // 45) for at in range(90)])
    _, apart = protect_array(frames, EYES, others="keep", audit=False)
    assert len(apart.people) == 2
    pixels, one = protect_array(frames, EYES, people={1: "keep"}, same=[(1, 2)])
    assert [(p.number, p.first_frame, p.last_frame) for p in one.people] == [(1, 0, 89)]
    assert (pixels == frames).all()


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"same": [(1, 2)], "people": {1: "keep", 2: "remove"}}, "different choices"),
        ({"same": [(1, 9)]}, "no person 9"),
        ({"same": [(0, 1)]}, "numbered from 1"),
        ({"same": [(1, 3)]}, "different places at once"),
    ],
)
def test_a_join_that_cannot_be_right_is_refused(settings, complaint):
    with pytest.raises(UsageError, match=complaint):
        protect_array(draw_people([*HEAD_BODY_AND_OTHER[:2], (135, 60, 155, 100)]), **settings)


@given(st.lists(st.lists(st.integers(1, 9), max_size=3), max_size=5))
def test_groups_that_share_a_number_are_one_group(groups):
    merged = Choices(Settings(same=groups)).same
    assert sum(map(len, merged)) == len(set().union(*merged))
    assert all(any(set(g) <= each for each in merged) for g in groups if len(set(g)) > 1)
    assert merged == Choices(Settings(same=groups[::-1])).same


def painted(kind):
    inside = np.zeros((120, 160), bool)
    inside[20:112, 8:52] = inside[60:70, 52:62] = True
    white = Image.fromarray(inside).convert("L")
    layer = Image.new("RGBA", white.size, "navy")
    layer.putalpha(white)
    label = Image.fromarray(inside.astype(np.uint8))
    pictures = {"white.png": white, "lossy.jpg": white.convert("RGB"), "layer.png": layer}
    (pictures | {"label.png": label})[kind].save(Path("plans", kind))
    return inside


@pytest.mark.parametrize("kind", ["white.png", "lossy.jpg", "layer.png", "label.png"])
def test_an_imported_mask_is_read_as_editors_save_it(kind):
    plan = plan_of(draw_people(TWO_PEOPLE))
    plan.inputs[0].people[0].mask_file = kind
    Path("plans").mkdir()
    Path("plans/plan.json").write_text(plan.to_json())
    inside = painted(kind)
    assert Plan.load("plans/plan.json").inputs[0].people[0].mask_box == (8, 20, 62, 112)
    assert protect("in.png", "out.png", plan="plans/plan.json").exit_code == 0
    assert (read("out.png")[inside] == videos.COVER).all()


def test_a_mask_that_was_painted_again_redoes_the_output():
    plan, mask = plan_of(draw_people(TWO_PEOPLE)), Image.new("L", (160, 120))
    plan.inputs[0].people[0].mask_file = "mask.png"
    resumed = []
    for right in (52, 52, 58):
        mask.paste(255, (8, 18, right, 112))
        mask.save("mask.png")
        resumed += [protect("in.png", plan=plan).results[0].resumed]
    assert resumed == [False, True, False]


@pytest.mark.parametrize(
    ("mask", "complaint"),
    [
        (Image.new("L", (80, 60), 255), "has to be the picture's size, 160x120"),
        (Image.new("L", (160, 120)), "Nothing is painted"),
        (Image.new("L", (160, 120), 255), "white on black"),
        (None, "Cannot read the mask"),
    ],
)
def test_a_mask_that_cannot_be_right_is_refused(mask, complaint):
    plan = plan_of(draw_people(TWO_PEOPLE))
    plan.inputs[0].people[1] = PlannedPerson(box=(90, 10, 110, 40), mask_file="mask.png")
    if mask:
        mask.save("mask.png")
    with pytest.raises(UsageError, match=complaint):
        protect("in.png", plan=plan)


@pytest.mark.parametrize(
    ("first", "second", "complaint"),
    [
        ({"same_as": 7}, {}, "names 7"),
        ({"in_front_of": [1]}, {}, "names 1"),
        ({"in_front_of": [2]}, {"in_front_of": [1]}, "cannot each be in front"),
        ({"then": [Waypoint(at=1, box=(0, 0, 9, 9))]}, {}, "for a box in a video"),
    ],
)
def test_lines_that_cannot_be_right_are_refused(first, second, complaint):
    plan = plan_of(draw_people(TWO_PEOPLE))
    lines = zip(plan.inputs[0].people, (first, second), strict=True)
    plan.inputs[0].people = [line.model_copy(update=change) for line, change in lines]
    with pytest.raises(UsageError, match=complaint):
        protect("in.png", plan=plan)


def test_whoever_the_plan_puts_in_front_gets_the_shared_pixels():
    class Wide(FakeModel):
        def segment(self, pixels, boxes):
            ellipses = (draw_people([box]) for box in boxes)
            masks = [each[..., 0] != each[..., 1] for each in ellipses]
            return [privkit.Mask(b, m[b.slices]) for b, m in zip(boxes, masks, strict=True)]

        def find(self, pixels):
            return [privkit.Sighting(privkit.Box(*box)) for box in boxes]

    boxes = [(10, 10, 60, 110), (40, 10, 90, 110)]
    scene, use = draw_people(boxes), {**USE, "finder": "wide", "segmenter": "wide"}
    Image.fromarray(scene).save("in.png")
    with installed(backend("wide", Wide(), privkit.PERSON_FINDER, privkit.PERSON_SEGMENTER)):
        plan = privkit.find_people("in.png", use=use)
        plan.inputs[0].people[0].choice = "keep"
        protect("in.png", "doubt.png", plan=plan, use=use)
        plan.inputs[0].people[0].in_front_of = [2]
        (result,) = protect("in.png", "front.png", plan=plan, use=use).results
    shared = np.s_[55:65, 45:55]
    assert (read("doubt.png")[shared] == videos.COVER).all()
    assert (read("front.png")[shared] == scene[shared]).all()
    assert (result.status, result.kept_but_covered) == ("published", [])


def test_a_missed_walker_is_followed_between_the_boxes_that_are_given():
    class Blind(FakeModel):
        def find(self, pixels):
            return []

        sweep = find

    lefts = [round(20 + 120 * (at / 29) ** 2) for at in range(30)]
    videos.write("in.mp4", [videos.scene({1: left}) for left in lefts])
    with installed(backend("blind", Blind())):
        plan = privkit.find_people("in.mp4", use={**USE, "finder": "blind"})
        last = Waypoint(at=1.16, box=(140, 20, 164, 90))
        plan.inputs[0].people.append(PlannedPerson(box=(20, 20, 44, 90), then=[last]))
        assert protect("in.mp4", "out.mp4", plan=plan, use={"finder": "blind"}).exit_code == 0
    frames = videos.read("out.mp4")
    assert [videos.shown(each) for each in frames] == [0] * 30
    assert np.abs(frames[0][30:80, 140:164] - float(videos.COVER)).max() > 20


def test_a_plan_takes_the_oldest_version_that_holds_it():
    plan = plan_of(draw_people(TWO_PEOPLE))
    assert json.loads(plan.to_json())["version"] == 1
    plan.inputs[0].people[0].in_front_of = [2]
    assert json.loads(plan.to_json())["version"] == 3


def test_a_stored_plan_of_version_3_opens_whole():
    assert json.loads(Plan.load(STORED).to_json()) == json.loads(STORED.read_text())


def test_numbers_are_refused_where_another_finder_would_stand_in(monkeypatch):
    absent = privkit.Model("absent", (privkit.ModelFile("absent.bin"),), licence="MIT")
    frames = np.stack([videos.scene({1: 20})] * 3)
    use = {role: name for role, name in USE.items() if "finder" not in role or "face" in role}
    for role in (privkit.VIDEO_FINDER, privkit.SECOND_FINDER):
        monkeypatch.setitem(vars(role), "fallback", "eyes")
        monkeypatch.setitem(vars(role), "default", "small")
    with installed(replace(backend("small", FakeModel()), models=(absent,))):
        pixels, result = privkit.protect_array(frames, use=use)
        assert not videos.shown(pixels[0])
        assert any("eyes stood in as the video-finder" in each for each in result.notices)
        with pytest.raises(privkit.ModelError, match="You named people by number"):
            privkit.protect_array(frames, use=use, people={1: "keep"})


class Seeded(privkit.Protector):
    name = "seeded"

    def protect(self, task):
        task.notice(str(sorted(task.person_seeds.items())))
        return task.clip


def test_a_persons_seed_reaches_the_protector_from_a_flag_or_a_plan(cli):
    plan = plan_of(draw_people(HEAD_BODY_AND_OTHER))
    first, second, third = plan.inputs[0].people
    first.same_as, second.seed, third.seed = 2, 0, 5
    Path("plan.json").write_text(plan.to_json())
    command = ["apply", "in.png", "--others", "seeded", "--no-audit", "--plan", "plan.json"]
    with installed(Seeded):
        assert "[(1, 0), (2, 0), (3, 5)]" in cli(*command).stderr
        assert "[(1, 7), (2, 7), (3, 5)]" in cli(*command, "--person-seed", "1=7").stderr


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["1=anna"], "takes N=SEED"),
        (["9=1"], "There is no person 9"),
        (["1=" + "9" * 16], "at most 15 digits"),
        (["1=1", "--person-seed", "2=2", "--same", "1,2"], "different seeds"),
    ],
)
def test_a_wrong_seed_for_a_person_is_refused(cli, flags, complaint):
    plan_of(draw_people(HEAD_BODY_AND_OTHER))
    run = cli("body", "redact", "in.png", "--person-seed", *flags)
    assert run.exit_code == 2
    assert complaint in run.stderr
