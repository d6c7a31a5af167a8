"""`face` on video: one identity, steady landmarks, and a cover only where it is needed."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

import privkit
from privkit import FACE_FINDER, Box, Clip, Evidence, Face, Person, Sighting
from privkit._plugins.registry import registry
from privkit.testing import FakeModel, draw_face, draw_people, installed
from privkit_face.head import pose_of
from privkit_face.protector import RemoveFace
from privkit_face.roles import FACE_SWAPPER
from privkit_face.video.landmarks import Reading, motion_between, steadied
from privkit_face.video.track import Track, runs
from tests.helpers import USE, backend, protect_array
from tests.test_face_remove import Recording, _drawn_manifold, models  # noqa: F401

PLACE = Box(50, 30, 98, 90)
SCENE = draw_face(draw_people([]), PLACE, 1000)
(FACE,) = FakeModel().find_faces(SCENE)
SEEN = Sighting(PLACE, face=FACE)


def nearly_equal(count):
    grain = np.random.default_rng(0).integers(-2, 3, (count, *SCENE.shape[:2], 1))
    return (SCENE + grain).astype(np.uint8)


def task_for(frames, people, use=None):
    """Stands in for the engine, so that a test can say how each sighting came about."""
    clip, handed_on, reports = Clip.from_array(frames), [], []
    return SimpleNamespace(
        clip=clip,
        original=clip,
        people=people,
        everyone=people,
        backends=privkit.load_backends(use={**USE, **(use or {})}, offline=True),
        rng=np.random.default_rng(0),
        attempt=0,
        person_seeds={},
        kept_pixels=lambda index: np.zeros(frames.shape[1:3], bool),
        notice=lambda text: None,
        progress=lambda text, fraction=None: reports.append((text, fraction)),
        reports=reports,
        hand_on=lambda person, to, reason, frames, also=False: handed_on.append((to, set(frames))),
        handed_on=handed_on,
    )


def run(frames, sightings, *backends):
    """The frames as `face` leaves them, and those that it hands on."""
    use = {role.name: each.name for each in backends for role in each.roles}
    with installed(*backends):
        task = task_for(frames, [Person(1, dict(enumerate(sightings)))], use)
        output = np.stack([frame.pixels for frame in RemoveFace().protect(task)])
    return output, sorted(index for *_, indices in task.handed_on for index in indices)


def swapping(swapper=None):
    return backend("generator", swapper or Recording(), FACE_SWAPPER)


def test_ten_nearly_equal_frames_get_one_new_identity():
    frames = nearly_equal(10)
    output, result = protect_array(frames, others="face", seed=0)
    assert [person.treated_by for person in result.people] == [["face"]]
    old, *new = (FakeModel().embed_face(each, FACE) for each in (SCENE, *output))
    assert (np.array(new) @ np.array(new).T).min() > 0.97
    assert (np.array(new) @ old).max() < FakeModel.threshold


def test_an_identity_that_fails_late_in_the_track_is_not_chosen():
    class FailingAtLast(Recording):
        def swap(self, pixels, *rest):
            swapped = super().swap(pixels, *rest)
            return pixels if len(self.identities) == 5 else swapped

    swapper = FailingAtLast()
    _, handed_on = run(nearly_equal(10), [SEEN] * 10, swapping(swapper))
    assert not handed_on
    assert len(set(swapper.identities[-10:])) == 1
    assert swapper.identities[-1] != swapper.identities[0]


def test_only_the_frames_without_a_face_are_handed_on():
    frames = nearly_equal(40)
    sightings = [Sighting(PLACE) if 15 <= index < 25 else SEEN for index in range(40)]
    output, handed_on = run(frames, sightings, swapping())
    assert handed_on == list(range(15, 25))
    swapped = np.delete(output != frames, handed_on, axis=0)
    assert swapped[:, *PLACE.slices].mean(axis=(1, 2, 3)).min() > 0.9


@pytest.mark.parametrize(("has_gone", "expected"), [(True, [15, 16, 17]), (False, [])])
def test_an_assumed_place_is_swapped_only_if_the_face_is_there(has_gone, expected):
    frames = nearly_equal(18)
    if has_gone:
        frames[15:] = draw_people([])
    assumed = Sighting(PLACE, face=replace(FACE, score=0), basis="assumed")
    assert run(frames, [SEEN] * 15 + [assumed] * 3, swapping())[1] == expected


def test_a_face_that_is_unclear_for_a_moment_is_not_covered():
    class Blinking(FakeModel):
        looks = 0

        def sweep_faces(self, pixels):
            self.looks += 1
            return [] if self.looks in (5, 6) else super().sweep_faces(pixels)

    sightings = [SEEN, *[replace(SEEN, basis="followed")] * 8, SEEN]
    finder = backend("blinking", Blinking(), FACE_FINDER)
    frames = nearly_equal(10)
    output, handed_on = run(frames, sightings, swapping(), finder)
    assert not handed_on
    assert (output != frames)[4:6, *PLACE.slices].mean() > 0.9


def test_a_frame_in_which_the_swap_did_nothing_is_covered():
    class PutOffByBlack(Recording):
        def swap(self, pixels, *rest):
            return super().swap(pixels, *rest) if pixels.all() else pixels

    frames = nearly_equal(40)
    frames[21, PLACE.top - 1] = 0
    assert run(frames, [SEEN] * 40, swapping(PutOffByBlack()))[1] == list(range(18, 25))


def test_neither_the_cover_nor_the_face_flashes_up():
    track = Track(Person(1, dict.fromkeys(range(100), SEEN)), 1 / 25)
    track.faces = dict.fromkeys(range(100), FACE)
    track.cover([30, 40, 75], "turned away")
    track.calm_cover()
    assert runs(track.covered) == [range(27, 44), range(72, 79)]
    assert sorted([*track.faces, *track.covered]) == list(range(100))


def test_landmarks_lose_their_jitter_and_do_not_lag_behind_a_jerk():
    lefts = [20] * 12 + [32, 44, 56] + [56] * 12
    frames = [draw_face(draw_people([]), (left, 30, left + 48, 90), 1000) for left in lefts]
    truth = np.array([FakeModel().find_faces(frame)[0].landmarks for frame in frames])
    shaky = truth + np.random.default_rng(0).normal(0, 1, truth.shape)
    faces = [Face(PLACE, tuple(map(tuple, points))) for points in shaky]
    motions = [None, *map(motion_between, frames, faces, frames[1:], faces[1:])]
    steady = steadied([Reading(f, 1, motion) for f, motion in zip(faces, motions, strict=True)])
    error = np.array([face.landmarks for face in steady]) - truth
    assert np.abs(error).max() < 1
    assert np.diff(error, axis=0).std() < 0.15 * np.diff(shaky - truth, axis=0).std()


def test_the_pose_follows_a_turning_head_without_steps():
    noses = np.linspace(0, 3, 30)[:, None, None] * [(0, 0), (0, 0), (1, 0), (0, 0), (0, 0)]
    faces = [Face(PLACE, tuple(map(tuple, each))) for each in FACE.landmarks + noses]
    turns = np.diff([pose_of(face, stepless=True).yaw for face in faces])
    assert 0 < turns.min() <= turns.max() < 1


@pytest.mark.parametrize(
    ("check", "frames"),
    [("face-replaced", {0, 1, 2}), ("unlike", {0, 1, 2}), ("unrecognized", {1})],
)
def test_checks_name_frames_and_leave_out_assumed_ones_and_models_keep_to_the_sample(check, frames):
    people = [Person(1, {0: SEEN, 1: SEEN, 2: SEEN, 3: replace(SEEN, basis="assumed")})]
    clip = Clip.from_array(nearly_equal(4))
    evidence = Evidence(
        original=clip,
        saved=clip,
        people=people,
        everyone=people,
        treated_by={},
        options=None,
        backends=task_for(nearly_equal(4), people).backends,
        sample={1, 3},
    )
    measured = list(registry().checks[check].measure(evidence))
    assert {each.frame for each in measured if each.required and each.value > each.limit} == frames
    assert {each.frame for each in measured if each.backend} <= {1}
