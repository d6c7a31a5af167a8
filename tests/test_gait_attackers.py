"""The attackers, on protections whose weakness is known."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import sqrtm

from privkit_gait.evaluation.attackers import plain, retrained
from privkit_gait.evaluation.attackers.material import Changed, Material, Seen
from privkit_gait.evaluation.scoring.frechet import frechet_distance
from privkit_gait.evaluation.walks.pairs import middle_frames
from privkit_gait.evaluation.walks.tree import Tree
from privkit_gait.training.corpus import Walk
from tests.walks import save, walk


def seen(person, take, change=lambda frames: frames):
    return Seen(Walk.of(str(person), "090", change(walk(person, take))), 64)


def thickened(frames):
    return frames | np.roll(frames, 1, axis=2) | np.roll(frames, -1, axis=2)


@pytest.fixture(scope="module")
def material():
    """The 'protection' does the same to everyone, so it hides nobody from one who knows it."""
    released, reprotected = (
        [Changed(seen(person, take), seen(person, take, thickened)) for person in range(5)]
        for take in (2, 0)
    )
    enrolled = [seen(person, take) for person in range(5) for take in (0, 1)]
    return Material(released, enrolled, reprotected)


def test_plain_measures_see_through_a_change_that_is_the_same_for_everyone(material):
    named = plain.identify(material, [each.after for each in material.released], with_body=True)
    assert sum(name == str(person) for person, name in enumerate(named)) >= 4


def test_the_retrained_attacker_learns_from_outputs_but_never_from_the_release(material):
    corpus = retrained.training_walks(material, np.random.default_rng(0))
    held = {each.packed.tobytes() for each in corpus}
    assert all(each.after.walk.packed.tobytes() in held for each in material.reprotected)
    for each in material.released:
        assert held.isdisjoint(side.walk.packed.tobytes() for side in (each.before, each.after))
    assert len(corpus) > len(material.enrolled) + len(material.reprotected)


def test_a_panel_has_four_walks_of_a_subject_in_one_view_and_a_gallery_apart():
    for subject in "abcdef":
        for condition in ("nm-01", "nm-02", "nm-03", "nm-05", "nm-06", "bg-01", "bg-02", "cl-01"):
            for view in range(0, 181, 18):
                save(f"data/{subject}/{condition}/{view:03d}.npy", np.ones(1))
    panel = Tree(Path("data"), "nm-0[1-4]").draw_panel(np.random.default_rng(0))
    walks = [[probe.source for probe in group] for group in panel.groups]
    assert [len(set(group)) for group in walks] == [4] * 6
    assert all(len({(each.subject, each.view) for each in group}) == 1 for group in walks)
    assert {group[0].view for group in walks} == {each.view for each in panel.enrolled}
    assert set(panel.to_protect) <= set(panel.enrolled)
    assert set(panel.enrolled).isdisjoint(each for group in walks for each in group)


@given(st.integers(0, 1000), st.integers(1, 6))
def test_the_frechet_distance_is_the_textbooks(seed, columns):
    rng = np.random.default_rng(seed)
    first, second = rng.normal(size=(40, columns)), rng.normal(1, 2, size=(30, columns))
    a, b = (np.atleast_2d(np.cov(rows.T)) for rows in (first, second))
    shift = first.mean(axis=0) - second.mean(axis=0)
    expected = shift @ shift + np.trace(a + b - 2 * sqrtm(a @ b).real)
    assert frechet_distance(first, second) == pytest.approx(expected, rel=1e-6)
    assert frechet_distance(first, first) == pytest.approx(0, abs=1e-9)


@given(st.integers(1, 100), st.integers(1, 100))
def test_the_middle_frames_are_consecutive_and_central(length, count):
    kept = middle_frames(np.arange(length), count)
    assert len(kept) == count
    assert set(np.diff(kept) % length) <= {1 % length}
    assert count > length or 0 <= (length - 1 - kept[-1]) - kept[0] <= 1
