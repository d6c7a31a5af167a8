"""Another body walks the source's way, and nothing but the cues reaches it."""

from dataclasses import fields

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import privkit
from privkit import Box
from privkit.testing import check_protector, draw_people, installed
from privkit_gait.footage.window import colour_of
from privkit_gait.protector import Gait
from privkit_gait.reenact.cues import Cues
from privkit_gait.roles import VIEW_FINDER
from privkit_gait.silhouettes import measures
from privkit_gait.silhouettes.alignment import aligned
from privkit_gait.walker.render import render
from privkit_gait.walker.traits import Scene, draw_traits
from tests import avatar_rig, walks
from tests.helpers import ROOT, protect_array

FRAME = Box(0, 0, 420, 200)


def reenact(walk, seed=0, **options):
    return walks.protect_walk(walk, seed, {"method": "reenact", **options})


def crossing(person, frames=40):
    """Raw frames of someone who walks to the left."""
    canvas = np.zeros((frames, FRAME.height, FRAME.width), bool)
    for index, body in enumerate(walks.raw_walk(person, frames=frames)):
        canvas[index, 20:172, 280 - 5 * index : 400 - 5 * index] = body
    return canvas


def box_of(mask):
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return Box(left, top, left + width, top + height)


def test_the_cues_are_those_that_the_docs_list():
    assert [each.name for each in fields(Cues)] == [
        "frames",
        "view",
        "is_walking",
        "path",
        "held",
        "steps",
    ]
    assert "## Re-enacting" in (ROOT / "docs/gait.md").read_text()


def test_two_people_with_the_same_cues_get_the_same_frames():
    one, other = walks.walk(0), walks.walk(4, take=1)
    assert (one != other).mean() > 0.05
    assert (reenact(one)[0] == reenact(other)[0]).all()
    assert (reenact(one)[0] != reenact(one, seed=1)[0]).any()


def test_it_keeps_the_contract():
    with installed(avatar_rig.FLAT):
        check_protector(Gait, options={"method": "reenact"}, use={"inpainter": "flat"})


def test_in_raw_frames_the_new_walker_follows_the_path_and_blank_frames_stay_blank():
    source = crossing(1)
    source[:2] = False
    output, result = reenact(source)
    assert result.status == "published"
    assert (output.shape, output.dtype, output[:2].any()) == (source.shape, bool, False)
    for before, after in zip(source[2:], output[2:], strict=True):
        assert box_of(before).union(box_of(after)).width < 110
        assert 0.75 < box_of(after).height / box_of(before).height < 1.3
    assert measures.leg_spreads(torch.tensor(aligned(output)).float()).std() > 2


@given(st.floats(0, 6.3), st.floats(0.3, 0.7), st.integers(116, 140))
def test_a_coarse_path_shows_neither_the_steps_nor_the_height(phase, step_seconds, height):
    def path(bob, tall):
        lift = bob * np.cos(2 * np.pi * np.arange(60) / (25 * step_seconds) + phase)
        boxes = {
            at: Box.around(500 - 4 * at - 9 * up, 300 - tall - up, 540 - 4 * at + 9 * up, 300)
            for at, up in enumerate(lift)
        }
        return privkit.coarse_path(boxes, range(60), 25)

    plain, own = path(0, 128), path(1.5, height)
    assert np.allclose(own.size, plain.size)
    assert np.abs(own.feet - plain.feet).max() <= 16.1
    assert np.allclose(own.heading, 90, atol=20)


def test_a_pause_and_a_turn_are_walked_too():
    rng, times = np.random.default_rng(0), np.arange(200.0)
    scene = Scene(np.where(times < 120, 90.0, 270.0), vigour=(np.abs(times - 60) > 30) * 1.0)
    output, _ = reenact(aligned(render(draw_traits(rng), scene, times, rng)))
    spreads = measures.leg_spreads(torch.tensor(output).float())
    assert spreads[52:68].std() < 0.4 < 2 < min(spreads[:20].std(), spreads[160:].std())
    finder = privkit.load_backends().get(VIEW_FINDER)
    assert abs(finder.azimuth(torch.tensor(output[160:]).float()) - 270) <= 18


def test_a_sequence_without_a_step_is_withheld_with_the_reason_and_the_rest_go_on(cli):
    walks.save("tree/a/still.npy", walks.walk(0)[[3] * 30])
    walks.save("tree/b/walk.npy", walks.walk(1))
    run = cli("gait", "protect", "tree", "-o", "out", "--method", "reenact")
    assert run.exit_code == 3
    assert "no step can be read" in run.stderr
    assert [path.name for path in privkit.find_sequences("out").subjects["b"]] == ["walk.npy"]
    assert list(privkit.find_sequences("out").subjects) == ["b"]


def test_held_measures_are_carried_over():
    rng = np.random.default_rng(3)
    traits = draw_traits(rng) | {"cycle": 33, "hip_swing": 13, "lean": 11}
    source = aligned(render(traits, Scene(90), np.arange(66.0), rng))
    before, free, held = (
        torch.tensor(each).float()
        for each in (
            source,
            reenact(source)[0],
            reenact(source, hold="cadence,step length,lean")[0],
        )
    )
    for read in (measures.step_rate, measures.stride_width):
        assert read(held) == pytest.approx(read(before), rel=0.06)
        assert read(free) != pytest.approx(read(before), rel=0.06)
    assert abs(measures.trunk_lean(held) - measures.trunk_lean(before)) < 1


def test_the_step_rate_is_right_in_every_view():
    rng = np.random.default_rng(0)
    traits = draw_traits(rng) | {"cycle": 28}
    for view in (18, 54, 90, 144):
        walk = torch.tensor(aligned(render(traits, Scene(view), np.arange(70.0), rng))).float()
        assert measures.step_rate(walk) == pytest.approx(1 / 14, rel=0.03)


def passing(frames=20):
    pixels = [
        draw_people([(10 + 3 * at, 8, 28 + 3 * at, 48), (130 - 2 * at, 55, 152 - 2 * at, 112)])
        for at in range(frames)
    ]
    video = np.stack(pixels)
    video[:, :9, -9:] = (0, 0, 200)
    return video


def test_in_a_video_every_walker_is_drawn_in_one_colour_throughout():
    with installed(avatar_rig.FLAT):
        output, result = protect_array(passing(), others="gait", use={"inpainter": "flat"}, seed=0)
    assert [person.treated_by for person in result.people] == [["remove", "gait"]] * 2
    for number in (1, 2):
        own = np.abs(output.astype(int) - colour_of(privkit.Person(number, {}))).max(axis=3) < 70
        assert own.sum(axis=(1, 2)).min() > 60


def test_an_avatar_can_walk_a_walk_of_its_own_with_no_pose_model():
    def never(box):
        raise AssertionError("a pose was read")

    output, result = avatar_rig.stand_in(passing(), never, options={"avatar": {"walk": "own"}})
    assert [person.treated_by for person in result.people] == [["remove", "avatar"]] * 2
    lower = [box_of(np.ptp(frame[60:].astype(int), axis=2) > 12) for frame in output]
    assert lower[0].left - lower[-1].left > 20
    assert np.ptp([box.width for box in lower]) > 3
