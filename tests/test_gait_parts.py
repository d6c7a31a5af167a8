"""The gait plugin's own arithmetic. No model takes part."""

import json
from importlib.resources import files

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from privkit_gait.evaluation.rates import Rate
from privkit_gait.evaluation.scoring.control import random_warp
from privkit_gait.manifold import build_manifold, manifold
from privkit_gait.method.tidy import despeckled, steadied
from privkit_gait.recognition.calibration import calibrate
from privkit_gait.silhouettes import measures
from privkit_gait.silhouettes.alignment import aligned, from_canvas, to_canvas
from privkit_gait.silhouettes.depth import depth_of
from privkit_gait.walker.render import render
from privkit_gait.walker.traits import Scene
from tests.walks import raw_walk, walk

RAW = raw_walk(frames=6)


def walk_with(**traits):
    times, rng = np.arange(80.0), np.random.default_rng(0)
    return torch.tensor(aligned(render(manifold()[0] | traits, Scene(90), times, rng))).float()


@given(st.sampled_from(list(RAW)), st.floats(0.4, 4), st.integers(0, 90), st.integers(0, 90))
def test_a_frame_returns_from_the_canvas_to_its_place(mask, zoom, down, right):
    sized = cv2.resize(mask * np.uint8(255), None, fx=zoom, fy=zoom) > 127
    frame = np.pad(sized, ((down, 3), (right, 3)))
    canvas, place = to_canvas(frame, 64)
    back = from_canvas(depth_of(canvas[None])[0], place, frame.shape)
    assert measures.mean_iou([frame], [back]) > 0.93


@given(st.integers(0, 60), st.integers(0, 60))
def test_alignment_ignores_position_and_stray_blobs(down, right):
    moved = np.pad(RAW, ((0, 0), (down, 0), (right, 60)))
    moved[:, 0, 0] = moved[:, :9, -9:] = True
    assert np.array_equal(aligned(moved), aligned(RAW))


@pytest.mark.parametrize("cycle", [22, 26.5, 31])
def test_cadence_is_the_walkers(cycle):
    assert measures.cadence(walk_with(cycle=cycle)) == pytest.approx(2 / cycle, rel=0.02)


def test_lean_and_stride_follow_the_walker():
    upright, bent = (float(measures.trunk_lean(walk_with(lean=lean))) for lean in (0, 8))
    assert bent - upright == pytest.approx(8, abs=2)
    short, long = (measures.stride_width(walk_with(hip_swing=swing)) for swing in (15, 25))
    assert long > 1.25 * short


def test_specks_and_flicker_are_counted_and_tidied():
    frames = np.zeros((3, 20, 20), bool)
    frames[:, 5:15, 5:15] = True
    frames[1, 1, 1], frames[1, 9, 9] = True, False
    assert (measures.specks(frames), measures.flicker(frames)) == (pytest.approx(2 / 3), 2)
    tidied = despeckled(steadied(depth_of(frames))) > 0
    assert np.array_equal(tidied, frames[[0, 0, 0]])


@pytest.mark.parametrize("iou", [0.85, 0.9, 0.95])
def test_the_control_has_the_iou_asked_for(iou):
    source = walk(frames=10)
    warped = random_warp(source, iou, np.random.default_rng(0))
    assert measures.mean_iou(source, warped) == pytest.approx(iou, abs=0.01)


def test_calibration_parts_own_walks_from_strangers():
    rng = np.random.default_rng(0)
    vectors = np.repeat(rng.normal(size=(8, 64)), 3, axis=0) + 0.3 * rng.normal(size=(24, 64))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    subjects = np.repeat(list("abcdefgh"), 3)
    same = subjects[:, None] == subjects
    similarities, calibration = vectors @ vectors.T, calibrate(vectors, subjects)
    assert calibration.threshold == pytest.approx(similarities[~same].max())
    assert calibration.threshold < similarities[same].min() <= calibration.typical
    assert calibrate(vectors[:9], subjects[:9]) is None
    # Folders that each hold everybody, such as views, are no subjects.
    assert calibrate(np.tile(vectors[::3], (6, 1)), np.repeat(list("uvwxyz"), 8)) is None


@given(st.lists(st.tuples(st.booleans(), st.sampled_from("abcd")), min_size=1, max_size=60))
def test_an_interval_holds_its_share(probes):
    rate = Rate.of(*zip(*probes, strict=True))
    assert 0 <= rate.low <= rate.count / rate.total + 1e-9
    assert rate.count / rate.total - 1e-9 <= rate.high <= 1


def test_hits_that_share_subjects_widen_the_interval():
    hits = [True] * 20 + [False] * 20
    alike, mixed = Rate.of(hits, np.repeat(list("abcd"), 10)), Rate.of(hits, list("abcd") * 10)
    assert (mixed.low, mixed.high) == pytest.approx((0.352, 0.648), abs=0.001)
    assert alike.high - alike.low > 2 * (mixed.high - mixed.low)


def test_the_manifold_is_what_its_seed_gives():
    stored = (files("privkit_manifolds") / "walkers" / "walkers.json").read_text()
    assert json.loads(stored) == json.loads(build_manifold())
