from pathlib import Path

import cv2
import numpy as np
import pytest

import privkit
from privkit._people.corrections import drop_odd_outlines
from privkit.testing import draw_walk
from privkit_gait.footage.window import colour_of
from privkit_gait.silhouettes.alignment import aligned, masks_of
from tests import helpers
from tests.helpers import FAKE_FLAGS
from tests.videos import read, scene, shown, texture, write

FRAMES = 20
BODIES = np.zeros((FRAMES, 180, 280), bool)
for _index, _frame in enumerate(draw_walk(FRAMES)):
    _left = 170 - 6 * _index
    BODIES[_index, 20:148, _left : _left + 88] = cv2.resize(_frame, None, fx=2, fy=2) > 127
QUICK = {"gait": {"iterations": 12, "strength": "high"}}


@pytest.fixture
def walk():
    backdrop, clothes = scene({}, size=(280, 180)), texture(7, 280, 180, (60, 0, 0))
    moving = (np.roll(clothes, -6 * index, axis=1) for index in range(FRAMES))
    return write("walk.mp4", [*map(np.where, BODIES[..., None], moving, [backdrop] * FRAMES)])


def iou(first, second):
    return (first & second).sum() / (first | second).sum()


def test_extract_gives_aligned_silhouettes_in_opengaits_layout(cli, walk):
    run = cli("gait", "extract", walk, *FAKE_FLAGS)
    (path,) = Path().rglob("*.pkl")
    assert (run.exit_code, path.as_posix()) == (0, "walk.silhouettes/walk-001/01/000/000.pkl")
    assert "not protected" in run.stderr
    sequence = np.array([*masks_of(privkit.read_sequence(path))])
    assert sequence.shape == (FRAMES, 64, 64)
    assert iou(sequence[..., 10:54], aligned(BODIES)) > 0.8


def test_protect_gives_a_changed_sequence_and_nothing_else(walk):
    (result,) = helpers.protect(
        walk, kind="silhouettes", others="gait", options=QUICK, seed=0
    ).results
    assert [path.as_posix() for path in Path().rglob("*.pkl")] == [result.output]
    assert {"opengait", "gait-prior"} < {each.name for each in result.backends if each.made_output}
    assert result.output == "walk.protected/walk-001/01/000/000.pkl"
    sequence = np.array([*masks_of(privkit.read_sequence(result.output))])
    assert 0.6 < iou(sequence[..., 10:54], aligned(BODIES)) < 0.88


def test_extracted_walks_do_not_replace_protected_ones(cli, walk):
    helpers.protect(walk, "both", kind="silhouettes", others="gait", options=QUICK, seed=0)
    before = helpers.files()
    run = cli("gait", "extract", walk, "-o", "both", *FAKE_FLAGS)
    assert (run.exit_code, helpers.files()) == (1, before)


def test_the_choice_gait_draws_a_changed_walk_where_the_person_was(walk):
    (result,) = helpers.protect(walk, others="gait", options=QUICK, seed=0).results
    assert (result.status, result.people[0].treated_by) == ("published", ["remove", "gait"])
    assert any(check.what.endswith("before 'gait' drew over it") for check in result.checks)
    frames = np.array(read(result.output))
    drawn = np.abs(frames.astype(int) - colour_of(privkit.Person(1, {}))).max(axis=3) < 70
    assert 0.6 < iou(drawn, BODIES) < 0.88
    assert not any(map(shown, frames))


def test_an_unchanged_walk_is_never_drawn(walk, monkeypatch):
    monkeypatch.setattr("privkit_gait.footage.drawing.run_protector", lambda _, clip, *a, **k: clip)
    (result,) = helpers.protect(walk, others="gait", options=QUICK, seed=0).results
    assert (result.status, result.people[0].treated_by) == ("published", ["remove", "redact"])
    assert "no changed walk hid whose it is" in result.people[0].notes[0]


def test_a_walk_that_fails_the_audit_is_left_out_of_the_next_attempt(walk, monkeypatch):
    monkeypatch.setattr("privkit_gait.footage.drawing._changed", lambda source, *_: source)
    (result,) = helpers.protect(walk, others="gait", options=QUICK, seed=0).results
    assert "This is attempt 2, after a failed audit." in result.notices
    assert (result.status, result.people[0].treated_by) == ("published", ["remove", "redact"])


def test_an_outline_that_is_unlike_its_neighbours_is_dropped():
    box = privkit.Box(0, 0, 10, 10)
    masks = [privkit.Mask(box, np.tri(10, k=8 if at == 3 else -2, dtype=bool)) for at in range(7)]
    track = {at: privkit.Sighting(box, mask=mask) for at, mask in enumerate(masks)}
    drop_odd_outlines(track)
    assert [at for at, seen in track.items() if seen.mask.pixels.all()] == [3]


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (["extract", "empty.mp4"], 4, "Nobody was found"),
        (["protect", "empty.mp4"], 4, "Nobody was found"),
        (["extract", "walk.npy"], 2, "not a video"),
        (["protect", "empty.mp4", "-o", "out.mp4"], 2, "--others gait"),
    ],
)
def test_what_gives_no_walk_says_why(cli, words, code, message):
    write("empty.mp4", [scene({})] * 3)
    run = cli("gait", *words, *FAKE_FLAGS)
    assert run.exit_code == code
    assert message in run.stderr
