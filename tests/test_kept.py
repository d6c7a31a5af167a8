"""Kept means kept, or the verdict says otherwise before all else."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import privkit
from privkit.testing import FakeModel, draw_face, draw_people, installed
from tests import videos
from tests.helpers import TWO_PEOPLE, USE, backend, protect, protect_array

KEPT = (10, 20, 50, 110)


def with_box_over_the_kept(box, scene=None):
    Image.fromarray(draw_people(TWO_PEOPLE) if scene is None else scene).save("in.png")
    plan = privkit.find_people("in.png", use=USE)
    plan.inputs[0].people[0].choice = "keep"
    plan.inputs[0].people.append(privkit.PlannedPerson(box=box))
    return plan


@pytest.mark.parametrize("output", ["out.png", "out.jpg"])
def test_someone_who_shows_whole_is_not_warned_of(photo, output):
    (result,) = protect(photo, output, people={1: "keep"}).results
    shares = {c.check: c.value for c in result.checks if c.check.startswith("kept-")}
    assert shares == {"kept-body": 0, "kept-face": 0}
    assert result.verdict == "2 people found: 1 treated, 1 kept."


def test_a_covered_body_leads_the_verdict_and_the_file_is_still_saved():
    (result,) = protect("in.png", plan=with_box_over_the_kept((5, 80, 55, 115))).results
    (check,) = result.kept_but_covered
    assert (result.status, check.check, check.person) == ("published", "kept-body", 1)
    before, after = draw_people([KEPT]), np.asarray(Image.open(result.output))
    own = before[..., 0] != before[..., 1]
    assert check.value == pytest.approx((before != after).any(axis=2)[own].mean(), abs=0.05)
    assert result.verdict.startswith(f"Person 1 was to be kept, but {check.value:.0%} of them")
    assert any("--same 1,3" in notice for notice in result.notices)


def test_a_covered_face_counts_although_it_is_a_small_part():
    scene = draw_face(draw_people(TWO_PEOPLE), (22, 26, 38, 42), 1)
    (result,) = protect("in.png", plan=with_box_over_the_kept((22, 26, 32, 36), scene)).results
    assert [check.check for check in result.kept_but_covered] == ["kept-face"]
    assert "of their face is covered" in result.verdict


def test_quiet_does_not_hide_it(cli):
    plan = with_box_over_the_kept((5, 80, 55, 115))
    Path("plan.json").write_text(plan.to_json())
    for _ in ("made", "resumed"):
        run = cli("apply", "in.png", "--plan", "plan.json", "--quiet")
        assert (run.exit_code, "Person 1 was to be kept" in run.stderr) == (0, True)


def test_a_video_gives_the_times():
    videos.write("in.mp4", [videos.scene({1: 20})] * 25)
    with installed(backend("eyes", videos.Eyes())):
        plan = privkit.find_people("in.mp4", use={**USE, "finder": "eyes"})
        plan.inputs[0].people[0].choice = "keep"
        cover = privkit.PlannedPerson(box=(15, 60, 50, 95), seconds=(0.41, 0.59))
        plan.inputs[0].people.append(cover)
        (result,) = protect("in.mp4", plan=plan, use={"finder": "eyes"}).results
    assert result.kept_but_covered[0].failed_at == [[0.4, 0.56]]
    assert "of them is covered at 0:00.40-0:00.56" in result.verdict


def test_advice_names_no_number_that_only_the_second_search_gave():
    class Late(FakeModel):
        def sweep(self, pixels):
            return [privkit.Sighting(privkit.Box(35, 60, 80, 118))]

        def segment(self, pixels, boxes):
            own = super().segment(pixels, boxes)
            return [privkit.Mask.filled(m.box) if m.box.bottom == 118 else m for m in own]

    roles = privkit.PERSON_FINDER, privkit.PERSON_SEGMENTER
    with installed(backend("late", Late(), *roles)):
        use = {"finder": "late", "segmenter": "late"}
        _, result = protect_array(draw_people([KEPT]), use, people={1: "keep"})
    assert [person.found_by for person in result.people] == ["search", "sweep"]
    assert result.kept_but_covered
    (advice,) = (notice for notice in result.notices if "Part of person 1" in notice)
    assert "2" not in advice
