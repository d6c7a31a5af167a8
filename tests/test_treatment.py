"""Choices, stages, handing on, and kept people."""

import numpy as np
import pytest

import privkit
from privkit import PERSON_SEGMENTER, Box, Face, Mask, PrivkitError, Sighting, Stage, UsageError
from privkit.testing import FakeModel, draw_people, installed
from tests.helpers import TWO_PEOPLE, Idle, backend, painter, person_pixels, protect_array

SCENE = draw_people(TWO_PEOPLE)
FIRST, SECOND = (person_pixels(SCENE, box) for box in TWO_PEOPLE)


def giver(name, to, stage=Stage.FACE, also=False):
    class Giver(painter(name, 10, stage)):
        def protect(self, task):
            task.hand_on(task.people[0], to, "too small", also=also)
            return super().protect(task)

    return Giver


def test_people_are_numbered_from_left_to_right_and_get_their_own_choice():
    class Backwards(FakeModel):
        def find(self, pixels):
            return sorted(super().find(pixels), key=lambda find: -find.box.left)

    with installed(painter("dark", 5), painter("light", 250), backend("backwards", Backwards())):
        output, result = protect_array(
            SCENE, people={1: "Dark"}, others="light", use={"finder": "backwards"}
        )
    assert (output[FIRST] == 5).all()
    assert (output[SECOND] == 250).all()
    assert result.verdict == "2 people found and treated."


def test_someone_with_no_choice_is_protected():
    output, result = protect_array(SCENE, people={1: "keep"})
    assert [person.choice for person in result.people] == ["keep", "redact"]
    assert (output[SECOND] != SCENE[SECOND]).any(axis=1).all()
    assert result.verdict == "2 people found: 1 treated, 1 kept."


def test_protectors_run_by_stage_then_by_name_with_all_their_people_at_once():
    log = []
    stages = {
        "z": Stage.ERASE,
        "b": Stage.BODY,
        "c": Stage.BODY,
        "f": Stage.FACE,
        "a": Stage.PERTURB,
    }
    with installed(*(painter(name, 50, stage, log) for name, stage in stages.items())):
        protect_array(SCENE, people={1: "a+f+c", 2: "f+b+z"})
    assert log == [("z", [2]), ("b", [2]), ("c", [1]), ("f", [1, 2]), ("a", [1])]


def test_a_person_can_be_handed_back_to_an_earlier_stage_before_the_perturbation():
    log = []
    with installed(giver("mask", "redact"), painter("last", 96, Stage.PERTURB, log)):
        output, result = protect_array(SCENE, people={1: "mask+last", 2: "mask"})
    assert [person.treated_by for person in result.people] == [["redact", "last"], ["mask"]]
    assert result.people[0].notes == ["Got 'redact' in place of 'mask': too small"]
    assert {check.check for check in result.checks if check.person == 1} >= {"pixels-replaced"}
    assert (output[SECOND] == 10).all()
    assert log == [("last", [1])]


def test_handing_on_as_well_keeps_both_promises():
    with installed(giver("dress", "mask", Stage.BODY, also=True), painter("mask", 20, Stage.FACE)):
        output, result = protect_array(SCENE, others="dress")
    assert [person.treated_by for person in result.people] == [["dress", "mask"], ["dress"]]
    assert sum(check.person == 1 for check in result.checks) == 2
    assert (output[FIRST] == 20).all()


@pytest.mark.parametrize(
    ("protectors", "message"),
    [
        ([giver("one", "keep")], "not installed"),
        ([giver("one", "one")], "already had them"),
        ([giver("one", "two"), giver("two", "one")], "already had them"),
        ([giver("one", "redact", Stage.PERTURB)], "destroy the perturbation"),
    ],
)
def test_a_hand_over_that_leads_nowhere_is_an_error(protectors, message):
    with installed(*protectors), pytest.raises(PrivkitError, match=message):
        protect_array(SCENE, others="one")


def test_a_kept_person_survives_a_protector_that_paints_everything():
    class Flood(Idle):
        def protect_frame(self, pixels, people, task):
            return np.zeros_like(pixels)

    with installed(Flood):
        output, result = protect_array(SCENE, people={1: "keep"}, others="idle")
    assert np.array_equal(output[FIRST], SCENE[FIRST])
    assert not output[SECOND].any()
    assert [check.passed for check in result.checks if check.check == "kept"] == [True]


def test_hiding_wins_where_a_kept_person_meets_a_mask_or_a_face():
    kept, hidden, face = Box(10, 10, 70, 100), Box(60, 10, 120, 100), Box(45, 10, 60, 30)

    class Overlapping(FakeModel):
        def find(self, pixels):
            return [
                Sighting(kept, mask=Mask.filled(kept)),
                Sighting(hidden, mask=Mask.filled(hidden), face=Face(face)),
            ]

    scene = draw_people([])
    with installed(backend("overlapping", Overlapping())):
        output, result = protect_array(
            scene,
            people={1: "keep"},
            use={"finder": "overlapping"},
            options={"redact": {"margin": 0.3, "colour": "black"}},
        )
    assert not output[hidden.slices].any()
    assert not output[face.slices].any()
    assert np.array_equal(output[30:100, 10:60], scene[30:100, 10:60])
    assert result.verdict.startswith("Person 1 was to be kept, but")


def test_a_protector_that_needs_only_boxes_does_not_load_the_segmenter():
    with installed(backend("unused", None, PERSON_SEGMENTER)):
        _, result = protect_array(
            SCENE, use={"segmenter": "unused"}, options={"redact": {"shape": "box"}}
        )
    assert result.status == "published"
    assert [each.name for each in result.backends] == ["fake"]


def test_an_empty_mask_becomes_the_whole_box():
    class Blind(FakeModel):
        def segment(self, pixels, boxes):
            return [Mask(box, np.zeros((box.height, box.width), bool)) for box in boxes]

    with installed(backend("blind", Blind(), PERSON_SEGMENTER), painter("dark", 5)):
        output, _ = protect_array(SCENE, others="dark", use={"segmenter": "blind"})
    assert (output[FIRST | SECOND] == 5).all()


@pytest.mark.parametrize(
    ("frames", "message"),
    [
        (lambda clip: [], "one Frame for each"),
        (lambda clip: [*clip, *clip], "one Frame for each"),
        (lambda clip: [frame.pixels for frame in clip], "one Frame for each"),
        (lambda clip: [frame.with_pixels(frame.pixels[1:]) for frame in clip], "size"),
        (lambda clip: [frame.with_pixels(frame.pixels / 2) for frame in clip], "uint8"),
        (lambda clip: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_faulty_protector_is_named(frames, message):
    class Faulty(privkit.Protector):
        name = "faulty"

        def protect(self, task):
            return frames(task.clip)

    with installed(Faulty), pytest.raises(PrivkitError, match=f"'faulty' failed.*{message}"):
        protect_array(SCENE, others="faulty")


def test_a_protector_gets_only_the_kinds_of_clip_that_it_takes():
    stills = painter("stills", 0, kinds={privkit.Kind.PHOTO})
    with installed(stills), pytest.raises(UsageError, match="takes photo input, not video"):
        protect_array(np.stack([SCENE] * 2), others="stills")


def test_only_a_seed_repeats_the_randomness():
    class Noise(Idle):
        def protect_frame(self, pixels, people, task):
            return task.rng.integers(0, 256, (*pixels.shape[:2], 1), np.uint8).repeat(3, 2)

    with installed(Noise):
        outputs = [protect_array(SCENE, others="idle", seed=s)[0] for s in (7, 7, -1, None, None)]
    assert len({output.tobytes() for output in outputs}) == 4
    assert np.array_equal(outputs[0], outputs[1])


@pytest.mark.parametrize("shape", [(8, 8), (8, 8, 4), (0, 8, 3), (0, 8, 8, 3)])
def test_an_array_of_the_wrong_shape_is_refused(shape):
    with pytest.raises(UsageError, match="Cannot take this array"):
        protect_array(np.zeros(shape, np.uint8))


def test_a_second_call_for_someone_handed_on_draws_fresh_randomness():
    draws = []

    class Drawing(painter("drawing", 0)):
        def protect(self, task):
            draws.append(task.rng.random())
            return super().protect(task)

    with installed(Drawing, giver("mask", "drawing")):
        protect_array(SCENE, people={1: "mask"}, others="drawing", seed=1)
    assert len(set(draws)) == 2
