"""The avatar: what shapes it, what it keeps, and who gets a cover in its place."""

import csv
import json
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import privkit
from benchmarks.videos import frames_of
from privkit import Box
from privkit.testing import check_protector, draw_people, installed
from privkit_avatar import joints as j
from privkit_avatar.drawing.mesh import mesh_of
from privkit_avatar.drawing.raster import FAR, rasterize
from privkit_avatar.figure.lofts import ellipsoid
from privkit_avatar.motion import rig, timeline
from privkit_avatar.motion.reading import Reading, reading_of
from privkit_avatar.motion.sides import unmixed
from privkit_avatar.motion.stances import stances_of
from privkit_avatar.protector import Avatar
from tests.avatar_rig import FLAT, USE, poser, stand_in, standing
from tests.conftest import _folder_from
from tests.helpers import SAMPLE, person_pixels, read

BOX = Box(55, 10, 95, 112)
PICTURE = Box(0, 0, 160, 120)


def coloured(pixels):
    """The drawn scene and the flat fill are grey, and a stand-in's clothes are not."""
    return np.ptp(pixels.astype(int), axis=-1) > 12


def scene(*boxes):
    """With a blue corner, since a grey picture gets grey stand-ins."""
    pixels = draw_people(boxes).copy()
    pixels[:9, :9] = (0, 0, 200)
    return pixels


def posed(readings, fps=25):
    return rig.poses_of(stances_of(readings, [BOX] * len(readings), fps), PICTURE, fps)


def test_the_contract():
    with installed(poser(), FLAT):
        check_protector(Avatar, use=USE)


@pytest.mark.parametrize("style", ["figure", "skeleton", "silhouette"])
def test_the_person_goes_and_every_style_warns_of_motion(style):
    before = scene(BOX)
    after, result = stand_in(before, options={"avatar": {"style": style}})
    assert result.people[0].treated_by == ["remove", "avatar"]
    assert (after == before).all(axis=2)[person_pixels(before, BOX)].mean() < 0.02
    assert coloured(after)[30:60, 73:77].mean() > 0.2
    assert any("can identify them" in caveat for caveat in result.caveats)


def test_a_persons_colours_and_texture_do_not_reach_the_output():
    one = scene(BOX)
    other, inside = one.copy(), person_pixels(one, BOX)
    other[inside] = np.roll(one[inside], 7, axis=0) // 2 + (36, 30, 30)
    assert (stand_in(one)[0] == stand_in(other)[0]).all()


@given(st.integers(0, 2**32))
def test_limbs_have_the_stand_ins_lengths_whatever_the_persons_are(seed):
    rng, body = np.random.default_rng(seed), standing(BOX)
    odd = replace(body, points=body.points + rng.normal(0, 6, (33, 3)).astype(np.float32))
    (usual,), (other,) = posed([Reading(body)]), posed([Reading(odd)])
    for start in (rig.HIPS, rig.KNEES):
        lengths = [
            np.linalg.norm(np.diff(p.joints[start : start + 2], axis=0), axis=2)
            for p in (usual, other)
        ]
        assert np.allclose(*lengths)
    arms = [np.linalg.norm(np.diff(p.joints[1:4, :, :2], axis=0), axis=2) for p in (usual, other)]
    assert (arms[1] <= 1.02 * arms[0]).all()


def test_a_hand_at_the_chin_stays_at_the_chin():
    body = standing(BOX)
    body.points[j.WRISTS[0]] = (77, 26, -14)
    (pose,) = posed([Reading(body)])
    assert np.allclose(pose.in_picture(pose.joints[rig.WRISTS, 0]), (77, 26), atol=1)
    assert pose.joints[rig.WRISTS, 0, 2] < pose.joints[rig.EARS, :, 2].mean() - 0.15


def test_a_seed_gives_one_look_in_every_file_and_others_differ():
    def chest(pixels, box):
        return pixels[box.top + 33, (box.left + box.right) // 2 + 3].astype(int)

    left, right = Box(10, 10, 50, 112), Box(100, 10, 140, 112)
    flat = {"options": {"avatar": {"style": "silhouette"}}}
    first, _ = stand_in(scene(left, right), person_seeds={1: 5}, seed=1, **flat)
    second, _ = stand_in(scene(right), person_seeds={1: 5}, seed=2, **flat)
    assert np.abs(chest(first, left) - chest(second, right)).max() < 12
    assert np.abs(chest(first, left) - chest(first, right)).max() > 20


def test_legs_behind_a_desk_are_not_drawn():
    seated, _ = stand_in(
        scene(Box(55, 5, 95, 62)),
        lambda box: standing(BOX._replace(left=box.left, right=box.right)),
    )
    assert coloured(seated)[25:55, 68:82].mean() > 0.5
    assert (seated[80:] == scene()[80:]).all()


@pytest.mark.parametrize(
    ("pose", "reason"),
    [
        (lambda box: None, "no pose could be read"),
        (lambda box: standing(box.moved(35, 0)), "does not fit the person"),
    ],
)
def test_a_pose_that_cannot_be_trusted_gives_a_cover_and_the_verdict_counts_it(pose, reason):
    after, result = stand_in(scene(BOX), pose)
    assert result.verdict.startswith("Person 1 got 'redact' in place of 'avatar': ")
    assert reason in result.people[0].notes[0]
    assert (after[40:80, 70:80] == 0x60).all()


def test_a_stand_in_carries_on_through_a_moment_without_a_pose():
    video = np.stack([scene(BOX.moved(step, 0)) for step in range(12)])
    after, result = stand_in(video, lambda box: None if 59 <= box.left <= 61 else standing(box))
    assert result.people[0].treated_by == ["remove", "avatar"]
    assert min(coloured(frame[20:]).sum() for frame in after) > 300


def test_a_pose_in_one_frame_does_not_make_a_figure_for_the_whole_clip():
    video = np.stack([scene(BOX.moved(step, 0)) for step in range(12)])
    after, result = stand_in(video, lambda box: standing(box) if box.left == 60 else None)
    assert (result.colour, coloured(after[:, 20:]).sum()) == ("amber", 0)


def test_a_pose_model_that_cannot_be_loaded_stops_the_run_before_any_work(photo, cli, monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", "nowhere")
    run = cli("body", "swap", photo, "--mode", "avatar", "--offline")
    assert run.exit_code == 1
    assert "blazepose" in run.stderr
    assert "Finding" not in run.stderr


def test_smoothing_calms_a_resting_hand_and_keeps_a_fast_one():
    path = np.r_[np.zeros(20), np.linspace(0, 2, 5), np.full(20, 2.0)][:, None]
    noisy = path + np.random.default_rng(0).normal(0, 0.05, path.shape)
    smooth = timeline.lively(noisy, 0.08, 30, 0.3)
    assert smooth[:18].std() < noisy[:18].std() / 2
    assert np.abs(smooth - path).max() < 0.2


def test_a_frame_in_which_the_model_turns_someone_round_is_put_right():
    joints = np.stack([standing(BOX).points.astype(float)] * 9)
    mixed = joints.copy()
    mixed[4, j.PAIRS.ravel()] = joints[4, j.PAIRS[:, ::-1].ravel()]
    assert (mixed[np.arange(9)[:, None], unmixed(mixed, 25)] == joints).all()


@given(st.floats(5, 20), st.floats(-5, 45), st.floats(0, 3))
def test_a_ball_is_drawn_as_a_disc_before_whatever_is_behind_it(radius, across, tilt):
    pole = (np.sin(tilt), np.cos(tilt), 0.3)
    ball = ellipsoid((across, 20, 0), radius, (200, 0, 0), pole=pole, rings=24)
    mesh = mesh_of([ellipsoid((20, 20, 99), 8, (0, 0, 200)), ball], 48)
    picture, depth = rasterize(mesh.points, mesh.colours, mesh.triangles, 40, 40)
    apart = np.hypot(*(np.mgrid[:40, :40] + 0.5 - np.array([20, across])[:, None, None]))
    assert (picture[apart < 0.97 * radius, 0] >= 199).all()
    assert (depth[apart < 0.97 * radius] < 0).all()
    assert not picture[apart > radius, 0].any()
    assert (depth[~picture.any(axis=2)] == FAR).all()


def test_poses_are_exported_without_the_face_unless_asked(photo, cli):
    with installed(poser()):
        run = cli("body", "pose", photo, "--use=landmarker=poser")
        assert run.exit_code == 0, run.stderr
        coco = json.loads(Path("photo.png.unprotected-poses.json").read_text())
        with Path("photo.png.unprotected-poses.csv").open() as file:
            rows = list(csv.DictReader(file))
        assert cli("body", "pose", photo, "--use=landmarker=poser", "--face").exit_code == 0
    assert "Not protected" in run.stderr
    assert "Not protected" in coco["info"]["description"]
    first, _ = coco["annotations"]
    assert (first["num_keypoints"], first["keypoints"][:15]) == (12, [0] * 15)
    shoulder = rows[0]
    assert (len(rows), shoulder["point"]) == (24, "left_shoulder")
    assert first["keypoints"][15:18] == [float(shoulder["x"]), float(shoulder["y"]), 2]
    assert "nose" in Path("photo.png.unprotected-poses.csv").read_text()


def test_the_export_does_not_replace_a_strangers_file(photo, cli):
    Path("photo.png.unprotected-poses.csv").write_text("mine")
    assert "--force" in cli("body", "pose", photo).stderr
    assert Path("photo.png.unprotected-poses.csv").read_text() == "mine"


def real_pose(pixels, box):
    _folder_from("PRIVKIT_MODELS", "hand_landmark_full.tflite")
    backends = privkit.load_backends(offline=True)
    (body,) = backends.get(privkit.LANDMARKER).find_landmarks(pixels, [box])
    reading = reading_of(pixels, privkit.Sighting(box, landmarks=body), backends)
    bounds = Box(0, 0, pixels.shape[1], pixels.shape[0])
    return reading, rig.poses_of(stances_of([reading], [box], 25), bounds, 25)[0]


def test_a_real_smile_reaches_the_stand_in():
    _, pose = real_pose(read(SAMPLE), Box(20, 15, 365, 512))
    assert min(pose.expression.smile, pose.expression.open_mouth) > 0.2
    assert pose.expression.left_blink < 0.3


def test_a_real_signers_hand_is_read_and_followed(data):
    pixels = next(islice(frames_of(data / "video/signs/eat.mkv"), 20, None))
    reading, pose = real_pose(pixels, Box(195, 70, 430, 480))
    hand = reading.hands[1]
    assert np.allclose(pose.in_picture(pose.joints[rig.WRISTS, 1]), hand.points[0, :2], atol=6)
    assert pose.gestures[1, 0, 1] < -0.6
