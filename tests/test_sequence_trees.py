"""Where protected sequences go, and what is never overwritten."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import privkit
from privkit import UsageError
from privkit.testing import draw_walk, installed
from tests.helpers import files
from tests.walks import Mirror, bodies, mirror, save, save_frames

WALK = draw_walk(5)


@pytest.fixture(autouse=True)
def _mirror():
    with installed(Mirror):
        yield


@pytest.fixture
def tree():
    save("data/001/nm-01/090.npy", WALK)
    save_frames("data/002/nm-01/090", WALK)
    Path("data/names.csv").write_text("001,someone")
    Path("data/002/nm-01/090/._1.png").write_bytes(b"left by macOS")
    return Path("data")


def test_a_tree_is_mirrored_without_its_other_files(tree):
    report = mirror(tree, "out")
    assert report.exit_code == 0
    assert sorted(report.skipped) == ["data/002/nm-01/090/._1.png", "data/names.csv"]
    expected = {"out/001/nm-01/090.npy", *(f"out/002/nm-01/090/{n}.png" for n in range(1, 6))}
    assert {name for name in files() if name.startswith("out")} == expected


def test_subjects_are_the_top_level_folders(tree):
    assert privkit.find_sequences(tree).subjects == {
        "001": [tree / "001/nm-01/090.npy"],
        "002": [tree / "002/nm-01/090"],
    }


def test_a_few_pictures_beside_a_data_set_do_not_hide_it(tree):
    save_frames(".", WALK[:2])
    assert len(privkit.find_sequences(".").subjects["data"]) == 2


def test_a_bad_sequence_does_not_stop_the_rest(tree):
    save("data/001/bg-01/090.npy", WALK * 0)
    assert [each.status for each in mirror(tree).results] == ["failed", "published", "published"]


def test_a_second_run_leaves_no_frame_of_the_first():
    mirror(save_frames("walk", WALK), "out")
    Path("walk/5.png").unlink()
    Path("out/desktop.ini").write_text("left by Windows")
    assert mirror("walk", "out").exit_code == 0
    assert len(bodies("out")) == 4


def test_a_strangers_frames_need_force_and_other_files_are_never_replaced():
    save_frames("walk", WALK)
    save_frames("theirs", WALK[:2])
    Image.new("RGB", (8, 8)).save(save_frames("pictures", WALK) / "wedding.jpg")
    Path("notes").mkdir()
    Path("notes/thesis.txt").write_text("only copy")
    before = files()
    assert mirror("walk", "theirs").exit_code == 1
    assert mirror("walk", "notes", force=True).exit_code == 1
    assert mirror("walk", "pictures/", force=True).exit_code == 1
    assert files() == before
    assert mirror("walk", "theirs", force=True).exit_code == 0


@pytest.mark.parametrize(
    ("given", "output", "extra"),
    [
        ("data", "data", {}),
        ("data", "data/001", {}),
        ("data", "all.npy", {}),
        ("data/001/nm-01/090.npy", "data/001/nm-01/090.npy", {}),
        ("data/002/nm-01/090", "data/002/nm-01/090/inside", {}),
        ("data/002/nm-01/090/1.png", None, {}),
        ("data", "out", {"preview": "out/preview.gif"}),
        ("data", None, {"preview": "data.protected/preview.gif"}),
        ("data", "out", {"preview": "preview.png"}),
    ],
)
def test_a_request_that_would_lose_or_leak_is_refused(tree, given, output, extra):
    before = files()
    with pytest.raises(UsageError):
        mirror(given, output, force=True, **extra)
    assert files() == before


def test_the_preview_shows_source_result_and_difference():
    (result,) = mirror(save("walk.npy", WALK), preview="preview.gif").results
    assert any("Do not publish" in notice for notice in result.notices)
    with Image.open("preview.gif") as gif:
        assert gif.n_frames == len(WALK)
        source, output, difference = np.hsplit(np.asarray(gif.convert("RGB"))[22::4, 2::4], 3)
    assert np.array_equal(source[..., 0], WALK[0])
    assert np.array_equal(output[..., 0], WALK[0, :, ::-1])
    assert np.array_equal(
        difference[..., 0] != difference[..., 2], source[..., 0] != output[..., 0]
    )


def test_another_walks_output_is_replaced_only_with_force():
    mirror(save_frames("first", WALK), "out/")
    save_frames("second", WALK[:3])
    (result,) = mirror("second", "out/").results
    assert "was made from another input" in result.verdict
    assert len(bodies("out")) == 5
    assert mirror("second", "out/", force=True).exit_code == 0


def test_the_current_folder_is_never_replaced(monkeypatch):
    save_frames("walk", WALK)
    Path("here").mkdir()
    monkeypatch.chdir("here")
    (result,) = mirror("../walk", ".", force=True).results
    assert "current folder" in result.verdict


def test_a_missing_tree_is_named():
    with pytest.raises(privkit.PrivkitError, match="nowhere does not exist"):
        privkit.find_sequences("nowhere")
    assert mirror(["nowhere", save("walk.npy", WALK)]).results[1].status == "published"


def test_a_method_for_another_kind_is_refused_before_any_work():
    save_frames("walk", WALK)
    with pytest.raises(UsageError, match="takes silhouettes and video input, not photo"):
        privkit.protect("walk", others="gait", allow_empty=True)
    with pytest.raises(UsageError, match="not silhouettes"):
        privkit.protect("walk", kind=privkit.Kind.SILHOUETTES)
