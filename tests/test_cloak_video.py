"""The cloak on video, against the fake detector."""

import cv2
import numpy as np

from privkit import DETECTOR, Box, Clip, Evidence, Person, Sighting
from privkit.testing import FakeModel, installed
from privkit_removal.cloak.check import UNDETECTED
from privkit_removal.cloak.protector import Cloak
from tests.helpers import backend
from tests.test_cloak import Counting
from tests.test_face_video import task_for

PLACE = Box(40, 20, 80, 100)


def scene(seed=0):
    """Smooth enough for optical flow, with a reddish person."""
    grain = np.random.default_rng(seed).integers(40, 210, (20, 27), np.uint8)
    pixels = np.dstack([cv2.resize(grain, (160, 120))] * 3)
    pixels[*PLACE.slices, 0] += 12
    return pixels


def cloak(frames, shift=0):
    """The output, the steps that each frame took, and the task."""
    person = Person(1, {at: Sighting(PLACE.moved(shift * at, 0)) for at in range(len(frames))})
    model, output, steps = Counting(), [], [1]
    with installed(backend("counting", model, DETECTOR)):
        task = task_for(np.stack(frames), [person], {"detector": "counting"})
        for frame in Cloak().protect(task):
            output.append(frame.pixels)
            steps.append(len(model.sizes))
    return np.stack(output), np.diff(steps).tolist(), task


def test_the_noise_moves_with_the_picture_so_that_later_frames_cost_less():
    frames = [np.roll(scene(), 4 * at, axis=1) for at in range(6)]
    output, (cold, *warm), _ = cloak(frames, shift=4)
    assert not any(FakeModel().detect(frame, 0.5) for frame in output)
    assert np.abs(output.astype(int) - frames).max() <= 8
    assert warm.count(0) >= 3
    assert sum(warm) <= cold


def test_it_starts_afresh_at_a_cut():
    output, steps, _ = cloak([scene(), scene(), scene(1)])
    assert steps[1] == 0 < steps[2]
    assert not FakeModel().detect(output[2], 0.5)


def test_progress_is_of_the_whole_clip_so_that_the_time_left_is_right():
    texts, fractions = zip(*cloak([scene()] * 4)[2].reports, strict=True)
    assert set(texts) == {"Cloaking"}
    assert list(fractions) == sorted(fractions)
    assert set(fractions) == {0, 0.25, 0.5, 0.75}


def test_a_frame_outside_the_sample_still_fails_the_required_check():
    output, _, task = cloak([scene()] * 3)
    output[2] = scene()
    evidence = Evidence(
        original=task.clip,
        saved=Clip.from_array(output),
        people=task.people,
        everyone=task.people,
        treated_by={},
        options=None,
        backends=task_for(output, task.people).backends,
        sample={1},
    )
    measured = list(UNDETECTED.measure(evidence))
    assert {each.frame for each in measured if each.required and each.value > each.limit} == {2}
    assert {each.frame for each in measured if not each.required} == {1}
