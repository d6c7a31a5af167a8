"""Required and advisory checks, the sweep and its redo."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter

from privkit import (
    PERSON_FINDER,
    Box,
    Check,
    Mask,
    Measurement,
    PrivkitError,
    Role,
    Sighting,
    Stage,
)
from privkit.testing import FakeModel, draw_people, installed
from tests.helpers import (
    TWO_PEOPLE,
    Idle,
    backend,
    painter,
    person_pixels,
    protect,
    protect_array,
    read,
)

SCENE = draw_people(TWO_PEOPLE)
GRAIN = np.random.default_rng(0).normal(0, 30, (*SCENE.shape[:2], 1))


class Myopic(FakeModel):
    """Finds the first few people, and in each sweep a few more."""

    def __init__(self, finds, sweeps=9):
        self.finds, self.sweeps = finds, sweeps

    def find(self, pixels):
        return sorted(super().find(pixels), key=lambda find: find.box)[: self.finds]

    def sweep(self, pixels):
        return super().sweep(pixels)[: self.sweeps]


def constant_check(name, value, **fields):
    def measure(evidence):
        for person in evidence.people:
            yield Measurement(what="x", value=value, limit=0, person=person.number, **fields)

    return Check(name, measure)


def editing(edit):
    class Editing(Idle):
        def protect_frame(self, pixels, people, task):
            return edit(pixels)

    return Editing


def keep_head(pixels):
    pixels[40:] = 0
    return pixels


@pytest.mark.parametrize(
    "edit",
    [
        lambda pixels: pixels,
        lambda pixels: 255 - pixels,
        lambda pixels: pixels // 8,
        lambda pixels: np.asarray(Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(0.5))),
        lambda pixels: (pixels + GRAIN).clip(0, 255).astype(np.uint8),
        keep_head,
    ],
    ids=["nothing", "inverted", "darkened", "softened", "noisy", "head left"],
)
def test_a_protector_that_leaves_detail_is_withheld(edit):
    with installed(editing(edit)):
        output, result = protect_array(SCENE, others="idle")
    assert output is None
    assert (result.status, result.exit_code) == ("withheld", 3)
    assert "'detail-removed' failed for person 1, 2" in result.verdict


@pytest.mark.parametrize("stripes", [0, 50])
def test_an_unchanged_person_with_little_texture_is_withheld(stripes):
    flat = np.full_like(SCENE, 100)
    flat[person_pixels(SCENE), 0] = 130
    flat[::2] += stripes
    with installed(Idle):
        assert protect_array(flat, others="idle")[1].status == "withheld"


def test_the_audit_reads_the_bytes_that_are_published(photo):
    seen = []

    def measure(evidence):
        seen.extend(frame.pixels for frame in evidence.saved)
        return []

    with installed(painter("p", 0, promise=("detail-removed", "spy")), Check("spy", measure)):
        protect(photo, "lossy.jpg", others="p")
        protect(photo, "exact.png", others="p")
    assert np.array_equal(seen[0], read("lossy.jpg"))
    assert not np.array_equal(seen[0], read("exact.png"))


def test_a_failed_advisory_check_is_reported_and_published():
    protector = painter("p", 0, promise=("detail-removed", "hint"))
    with installed(protector, constant_check("hint", 1, required=False)):
        output, result = protect_array(SCENE, others="p")
    assert output is not None
    assert [check.passed for check in result.checks if check.check == "hint"] == [False, False]


@pytest.mark.parametrize(
    ("promise", "checks", "message"),
    [
        ((), [], "No required check"),
        (("c",), [constant_check("c", 0, required=False)], "No required check"),
        (("c",), [], "needs the check 'c'"),
        (("c",), [constant_check("c", float("nan"))], "measured nan"),
        (("c",), [Check("c", lambda evidence: 1 / 0)], "Check 'c' failed"),
    ],
)
def test_a_promise_that_cannot_be_checked_is_an_error(photo, promise, checks, message):
    with installed(painter("p", 0, promise=promise), *checks):
        (result,) = protect(photo, "out.png", others="p").results
    assert result.exit_code == 1
    assert message in result.verdict
    assert not Path("out.png").exists()


def test_the_report_says_whether_the_judge_took_part():
    judge = Role("judge", default="outsider")

    def measure(evidence):
        evidence.backends.get(judge)
        return constant_check("c", 0, backend="outsider").measure(evidence)

    with installed(
        painter("p", 0, promise=("c",)), Check("c", measure), backend("outsider", 0, judge)
    ):
        _, result = protect_array(SCENE, others="p")
    assert {c.backend: c.backend_took_part for c in result.checks} == {
        "outsider": False,
        "fake": True,
    }


@pytest.mark.parametrize("found_at_first", [0, 1])
def test_people_whom_the_sweep_finds_get_the_default_choice(found_at_first):
    with installed(backend("myopic", Myopic(found_at_first)), painter("dark", 5)):
        output, result = protect_array(SCENE, others="dark", use={"finder": "myopic"})
    assert (output[person_pixels(SCENE)] == 5).all()
    assert [person.found_by for person in result.people].count("sweep") == 2 - found_at_first


def test_there_is_one_redo_and_then_the_output_is_withheld():
    with installed(backend("myopic", Myopic(0, sweeps=1))):
        output, result = protect_array(SCENE, use={"finder": "myopic"})
    assert output is None
    assert "'sweep' failed" in result.verdict


def test_kept_and_treated_people_do_not_count_as_missed():
    _, result = protect_array(SCENE, people={1: "keep"}, options={"redact": {"colour": "red"}})
    assert (len(result.people), result.status) == (2, "published")


def test_the_sweep_looks_before_a_perturbation_blinds_it():
    log = []
    with installed(
        backend("myopic", Myopic(1), PERSON_FINDER), painter("p", 0, Stage.PERTURB, log)
    ):
        protect_array(SCENE, others="p", use={"finder": "myopic"})
    assert log == [("p", [1, 2])]


def test_without_the_audit_the_verdict_says_so():
    with installed(Idle):
        output, result = protect_array(SCENE, others="idle", audit=False)
    assert np.array_equal(output, SCENE)
    assert (result.audited, result.checks) == (False, [])
    assert result.verdict.endswith("Not audited.")


def test_a_finder_that_crashes_is_named():
    with installed(backend("broken", None)), pytest.raises(PrivkitError, match="Finder 'broken'"):
        protect_array(SCENE, use={"finder": "broken"})


@pytest.mark.parametrize("stranger", [Box(45, 20, 105, 110), Box(75, 30, 95, 100)])
def test_a_kept_persons_box_does_not_account_for_a_stranger(stranger):
    kept = Box(40, 20, 100, 110)

    class Crowded(FakeModel):
        def find(self, pixels):
            return [Sighting(kept, mask=Mask.filled(kept))]

        def sweep(self, pixels):
            return [Sighting(stranger), Sighting(kept)]

    with installed(backend("crowded", Crowded()), painter("dark", 5)):
        output, result = protect_array(
            draw_people([]), people={1: "keep"}, others="dark", use={"finder": "crowded"}
        )
    assert (output[stranger.slices] == 5).all()
    assert "whole box is kept" in result.people[0].notes[-1]
