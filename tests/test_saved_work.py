"""No run loses an earlier output, and none leaves one with outdated choices in its folder."""

import multiprocessing
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import privkit
from privkit.testing import FakeModel, draw_people, installed
from tests import videos
from tests.helpers import TWO_PEOPLE, USE, Idle, backend, protect
from tests.rig import Noise, album, tree


@pytest.fixture(autouse=True)
def _rig():
    with installed(Noise, Idle):
        yield


def stopped(after, *arguments, **choices):
    """Stops a run once it has reported progress so many times."""
    steps = iter(range(after))

    def progress(text, done):
        if next(steps, None) is None:
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        protect(*arguments, progress=progress, **choices)


def stop_at_first(*arguments, **choices):
    def stop(result):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        protect(*arguments, on_result=stop, **choices)


@pytest.mark.parametrize("choices", [{"others": "swap"}, {"use": {"finder": "absent"}}])
def test_a_run_without_its_models_touches_nothing(choices, monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", ".")
    protect(album(2), "out", others="noise")
    before = tree(".")
    model = privkit.Model("absent", (privkit.ModelFile("w.bin"),), licence="MIT")
    with installed(replace(backend("absent", FakeModel()), models=(model,))):
        report = protect("album", "out", offline=True, **choices)
    assert (report.exit_code, tree(".")) == (1, before)
    assert "out/day 0/0.png still has the earlier choices" in report.results[0].notices[0]


def test_outdated_outputs_wait_beside_the_folder_until_they_are_replaced(caplog):
    protect(album(3), "out", others="keep")
    before = tree("out")
    stop_at_first("album", "out")
    del before["day 0/0.png"]
    assert (list(tree("out")), tree("out.earlier")) == (["day 0/0.png"], before)
    assert f"3 earlier outputs are outdated, and wait in {Path.cwd()}/out.earl" in caplog.text
    protect("album", "out")
    assert (len(tree("out")), Path("out.earlier").exists()) == (3, False)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(["redact", "idle", "keep"]), st.integers(0, 14))))
def test_however_runs_end_each_input_keeps_one_output(runs):
    for folder in ("out", "out.earlier"):
        shutil.rmtree(folder, ignore_errors=True)
    protect(album(2), "out", others="noise")
    for others, after in runs[:4]:
        stopped(after, "album", "out", others=others)
        assert sorted([*tree("out"), *tree("out.earlier")]) == sorted(tree("album"))


def _killed_run():
    with installed(Noise, privkit.testing.FAKE_BACKEND):
        protect("album", "out", others="noise", options={"noise": {"fatal_width": 160}})


def test_a_killed_run_leaves_no_outdated_output_and_no_claim():
    protect(album(2), "out", others="keep")
    before = tree("out")
    process = multiprocessing.get_context("spawn").Process(target=_killed_run)
    process.start()
    process.join()
    assert (process.exitcode, tree("out"), tree("out.earlier")) == (-9, {}, before)
    assert protect("album", "out").exit_code == 0


@pytest.mark.parametrize(
    "change",
    [{"others": "redact"}, {"seed": 3}, {"redo": True}, {"options": {"redact": {"style": "blur"}}}],
)
def test_a_file_whose_peoples_choices_are_the_same_stays_in_place(change):
    plan = privkit.find_people(album(2), use=USE)
    for person in (each for entry in plan.inputs for each in entry.people):
        person.choice = "noise"
    protect("album", "out", plan=plan, others="keep")
    before = tree("out")
    stop_at_first("album", "out", **{"plan": plan, "others": "keep", **change})
    assert (tree("out")["day 1/1.png"], tree("out.earlier")) == (before["day 1/1.png"], {})


def test_a_folder_that_cannot_have_a_neighbour_sets_aside_in_the_state_folder():
    protect(album(1), "out", others="keep")
    before = tree("out")["day 0/0.png"]
    Path("out.earlier").touch()
    (result,) = protect("album", "out", others="idle").results
    place = Path(result.notices[-1].removeprefix("The earlier output is now at ")[:-1])
    assert (tree("out"), place.read_bytes()) == ({}, before)
    protect("album", "out")
    assert not place.exists()


def card(folder, backdrop, left=20):
    Path(folder).mkdir(exist_ok=True)
    Image.fromarray(videos.scene({1: left}, backdrop)).save(f"{folder}/IMG_1.png")
    return folder


@pytest.mark.parametrize("second", ["card", "other card"])
def test_a_second_card_with_the_same_names_needs_force(second):
    protect(card("card", 0), "out")
    before = tree("out")
    (result,) = protect(card(second, 1), "out").results
    assert (result.exit_code, "--force" in result.verdict, tree("out")) == (1, True, before)
    assert protect(second, "out", force=True).exit_code == 0
    assert tree("out") != before


def test_an_edited_photo_is_done_again_and_its_earlier_output_stays_for_good():
    protect(card("card", 0), "out")
    before = tree("out")
    for others in ("redact", "noise"):
        assert protect(card("card", 0, left=60), "out", others=others).exit_code == 0
        assert list(tree("out.earlier").values()) == list(before.values())


def test_a_second_run_on_the_same_outputs_is_refused_and_one_on_others_is_not():
    Image.fromarray(np.flip(draw_people(TWO_PEOPLE), 1)).save("extra.png")
    seen = []

    def meanwhile(result):
        with pytest.raises(privkit.PrivkitError, match="Another run of privkit is writing"):
            protect("album/day 0", "out/day 0", others="noise")
        seen.append(protect("extra.png", "out/").exit_code)

    assert protect(album(2), "out", on_result=meanwhile).exit_code == 0
    assert seen == [0, 0]


def test_a_single_outdated_output_leaves_a_folder_that_may_be_public(photo):
    protect(photo, "public/p.png", others="keep")
    (result,) = protect(photo, "public/p.png", others="idle").results
    place = Path(result.notices[-1].removeprefix("The earlier output is now at ")[:-1])
    assert (tree("public"), place.exists()) == ({}, True)


def test_the_users_own_folder_of_that_name_is_not_emptied():
    protect(album(1), "out.earlier")
    before = tree("out.earlier")
    for others in ("redact", "noise"):
        protect("album", "out", others=others)
        assert before.items() <= tree("out.earlier").items()


def test_videos_that_begin_on_black_are_told_apart():
    for backdrop, code in ((0, 0), (1, 1)):
        frames = [videos.scene({1: 20 + at}, backdrop) for at in range(6)]
        videos.write("clip.mp4", [frames[0] * 0, *frames])
        assert protect("clip.mp4", "out/").exit_code == code


def test_an_input_that_was_emptied_gets_its_own_error_and_keeps_its_output():
    protect(card("card", 0), "out")
    before = tree("out")
    Path("card/IMG_1.png").write_bytes(b"")
    (result,) = protect("card", "out").results
    assert ("empty" in result.verdict, tree("out")) == (True, before)
