"""The swap on video, with a generator that only records its orders."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from privkit import Box, Person, Sighting
from privkit.testing import installed
from privkit_swap.layout import plan_crop, plan_steady_crops
from privkit_swap.options import SwapOptions
from privkit_swap.protector import Swap
from tests.helpers import backend
from tests.swap_rig import ANNOTATING, GENERATOR, Spy, ellipse, noise
from tests.test_face_video import task_for

BOUNDS = Box(0, 0, 640, 360)


def run(*tracks, seed=0):
    spy, roles = Spy(is_blind=True), [*ANNOTATING, GENERATOR[0]]
    people = [Person(number, dict(enumerate(each))) for number, each in enumerate(tracks, 1)]
    frames = np.stack([noise(120, 200, seed)] * len(tracks[0]))
    with installed(backend("spy", spy, *roles)):
        task = task_for(frames, people, {role.name: "spy" for role in roles})
        output = np.stack([frame.pixels for frame in Swap(SwapOptions()).protect(task)])
    return output, spy.orders, task


def test_people_who_meet_keep_their_own_seed_guide_and_size():
    standing = [ellipse(20, 10, 60, 110)] * 8
    coming = [ellipse(150 - 15 * step, 10 + step, 190 - 15 * step, 100) for step in range(8)]
    _, orders, _ = run(standing, coming)
    looks = [
        (each.seed, each.scene.shape, *(b.description for b in each.bodies)) for each in orders
    ]
    assert looks == looks[:2] * 8
    assert looks[0][0] != looks[1][0]


def test_a_seam_does_not_bring_back_the_neighbour_that_it_lies_on():
    boxes = [Box(20, 10, 60, 110), Box(58, 10, 100, 110)]
    output, _, _ = run(*([Sighting(box)] * 2 for box in boxes))
    assert (output[:, 10:110, 20:100] == (0, 255, 0)).all()


def test_assumed_and_small_sightings_are_redacted_and_a_brief_large_one_with_them():
    large, small = ellipse(20, 10, 60, 110), ellipse(20, 10, 40, 60)
    track = [replace(large, basis="assumed")] * 2 + [large] * 8 + [small, large, large, small]
    _, orders, task = run(track + [small] * 4)
    assert len(orders) == 8
    assert task.handed_on == [("face", set(range(2, 10))), ("redact", {0, 1, *range(10, 18)})]


def test_the_time_is_told_after_the_first_body_and_progress_is_of_the_whole_clip():
    _, _, task = run([ellipse(20, 10, 60, 110)] * 4)
    assert task.reports[-3:] == [
        ("Generating 4 pictures of bodies, about 1 min", done / 4) for done in (1, 2, 3)
    ]


def test_the_window_shakes_less_than_the_outline():
    shakes = np.random.default_rng(0).integers(-6, 7, (60, 4))
    walk = [Box(*((100 + 3 * at, 80, 180 + 3 * at, 280) + shakes[at]).tolist()) for at in range(60)]
    each_alone = [plan_crop(box, BOUNDS, 512)[0] for box in walk]
    steady = [window for window, _ in plan_steady_crops(walk, BOUNDS, 512)]
    assert np.diff(steady, 2, axis=0).std() < np.diff(each_alone, 2, axis=0).std() / 5


@given(st.lists(st.tuples(*[st.integers(1, 179)] * 4), min_size=1, max_size=12))
def test_every_window_holds_its_subject(places):
    subjects = [Box(2 * x, y, 2 * x + width, y + height) for x, y, width, height in places]
    plans = plan_steady_crops(subjects, BOUNDS, 512)
    assert len({size for _, size in plans}) == 1
    for subject, (window, _) in zip(subjects, plans, strict=True):
        assert subject.share_inside(window) == window.share_inside(BOUNDS) == 1
