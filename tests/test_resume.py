"""The same command again, with the same files and options or with others."""

import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import privkit
from privkit._batch import known_digests
from privkit._batch.fingerprint import Fingerprints
from privkit._batch.known_digests import KnownDigests
from privkit._output.paths import Destination
from privkit._pipeline.pipeline import Pipeline
from privkit._types.dataset import Origin
from privkit._types.settings import Settings, no_progress
from privkit.testing import FakeModel, draw_people, draw_walk, installed
from tests import videos, walks
from tests.helpers import TWO_PEOPLE, USE, Idle, backend, protect, read
from tests.rig import Noise, Shift, album, noted, tree
from tests.rig_runs import add_empty, run, shift


@pytest.fixture(autouse=True)
def _rig():
    with installed(Noise, Shift, Idle):
        yield


def test_finished_files_are_skipped_and_still_accounted_for():
    first = protect(album(3), "out", others="noise")
    written, _ = tree("out"), noted("work")
    again = protect("album", "out", others="noise", report="r.json")
    assert (noted("work"), tree("out")) == ([], written)
    assert again.results == [replace(each, resumed=True) for each in first.results]
    assert privkit.Report.load("r.json") == again
    assert len(run(redo=True)) == 3


def test_another_spelling_of_the_same_folders_resumes(monkeypatch):
    protect(album(1), "out")
    monkeypatch.chdir("album")
    (result,) = protect(".", "../out").results
    assert (result.resumed, result.input, result.output) == (
        True,
        "day 0/0.png",
        "../out/day 0/0.png",
    )


@pytest.mark.parametrize("trusts_clock", [False, True])
def test_only_what_changed_is_done_again(monkeypatch, trusts_clock):
    monkeypatch.setattr(known_digests, "_SETTLED_NS", 0 if trusts_clock else 10**12)
    Image.fromarray(draw_people(TWO_PEOPLE)).save(album(3) / "same size.bmp")
    run()
    was = Path("album/same size.bmp").stat()
    Image.fromarray(draw_people(TWO_PEOPLE[:1])).save("album/same size.bmp")
    os.utime("album/same size.bmp", ns=(was.st_atime_ns, was.st_mtime_ns))
    Path("album/day 1/1.png").touch()
    Path("out/day 0/2.png").unlink()
    assert run() == {"same size.bmp", "2.png"}


@pytest.mark.parametrize(
    "change",
    [
        {"others": "redact"},
        {"options": {"noise": {"seconds": 0.001}}},
        {"seed": 1},
        {"use": {"finder": "other"}},
        {"preset": "paper"},
    ],
)
def test_other_options_redo_everything(change):
    album(2)
    run()
    with installed(backend("other", FakeModel())):
        assert (len(run(**change)), run(**change)) == (2, set())


def test_options_for_video_leave_photos_alone():
    videos.write(album(1) / "clip.mp4", [draw_people(TWO_PEOPLE)] * 3)
    run()
    assert run(keep_audio=True, force=True, offline=True, device="cpu") == {"clip.mp4"}


def test_an_edited_plan_redoes_only_its_photo():
    plan = privkit.find_people(album(2), use=USE)
    run(plan=plan)
    plan.inputs[1].people[0].choice = "keep"
    assert run(plan=plan) == {"1.png"}


def test_other_weights_in_the_users_folder_redo_the_work(monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", ".")
    model = privkit.Model("mine", (privkit.ModelFile("w.bin"),), licence="MIT")
    album(1)
    with installed(replace(backend("mine", FakeModel()), models=(model,))):
        for weights in ("first", "retrained"):
            Path("w.bin").write_text(weights)
            assert [len(run(use={"finder": "mine"})) for _ in range(2)] == [1, 0]


def test_every_outdated_output_is_withdrawn_before_any_work():
    protect(album(3), "out", others="keep", report="r.json")

    def stop(result):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(on_result=stop, report="r.json")
    assert (list(tree("out")), Path("r.json").exists()) == (["day 0/0.png"], False)
    assert run() == {"1.png", "2.png"}


def test_allow_empty_adds_and_withdraws_only_the_empty():
    album(2)
    add_empty()
    run()
    assert run() == set()
    assert (run(allow_empty=True), "empty.png" in tree("out")) == ({"empty.png"}, True)
    assert (run(), "empty.png" in tree("out")) == ({"empty.png"}, False)


@pytest.mark.parametrize("name", ["a.jpg", "a.mp4"])
def test_dropping_no_audit_checks_the_very_files(name):
    scene = draw_people(TWO_PEOPLE)
    videos.write(name, [scene] * 3) if name == "a.mp4" else Image.fromarray(scene).save(name)
    protect(name, "out/", others="noise", audit=False)
    written, _ = tree("out"), noted("work")
    (result,) = protect(name, "out/", others="noise").results
    assert (noted("work"), tree("out")) == ([], written)
    assert (result.audited, result.output) == (True, f"out/{name}")
    (fresh,) = protect(name, "fresh/", others="noise").results
    assert [(c.check, c.backend_took_part) for c in result.checks] == [
        (c.check, c.backend_took_part) for c in fresh.checks
    ]
    for audit in (True, False):
        (result,) = protect(name, "out/", others="noise", audit=audit).results
        assert (result.resumed, result.audited) == (True, True)


def test_what_fails_the_late_audit_is_withdrawn():
    protect(album(2), "out", others="idle", audit=False)
    assert len(tree("out")) == 2
    assert (protect("album", "out", others="idle").exit_code, tree("out")) == (3, {})


def test_someone_whom_only_the_late_audit_finds_is_then_hidden(photo):
    class Half(FakeModel):
        def find(self, pixels):
            return super().find(pixels)[:1]

        def sweep(self, pixels):
            return FakeModel().find(pixels)

    with installed(backend("half", Half())):
        protect(photo, "out.png", use={"finder": "half"}, audit=False)
        (result,) = protect(photo, "out.png", use={"finder": "half"}).results
    assert [person.found_by for person in result.people] == ["search", "sweep"]
    assert FakeModel().find(read("out.png")) == []


def test_a_cloak_is_made_again_for_its_audit(photo):
    protect(photo, others="cloak", audit=False)
    (result,) = protect(photo, others="cloak").results
    assert any("before the perturbation" in check.what for check in result.checks)


def test_a_withheld_input_is_tried_again_only_if_that_can_help():
    class Unlucky(Idle):
        name = "unlucky"

        def protect_frame(self, pixels, people, task):
            task.rng.random()
            return pixels

    album(1)
    assert [len(run(others="idle")) for _ in range(2)] == [1, 0]
    assert [len(run(others="idle", keep_failed=True)) for _ in range(2)] == [1, 0]
    with installed(Unlucky):
        assert [len(run(others="unlucky")) for _ in range(2)] == [1, 1]
        assert [len(run(others="unlucky", seed=0)) for _ in range(2)] == [1, 0]
    assert tree("out.failed") == {}


def test_the_output_of_an_input_that_is_gone_stays_and_is_named(cli):
    protect(album(2), "out")
    Path("album/day 1/1.png").unlink()
    Path("out/original.png").write_bytes(b"put here by hand")
    assert protect("album/day 1/1.png", "out/day 1/1.png").exit_code == 1
    said = cli("body", "redact", "album", "-o", "out", "--report", "out/r.json", "--quiet").stderr
    strangers = ["out/day 1/1.png", "out/original.png"]
    assert privkit.Report.load("out/r.json").unaccounted == strangers
    assert f"Warning: the output folder also holds {', '.join(strangers)}" in said


@pytest.mark.parametrize("first", [{"others": "idle", "audit": False}, {"others": "keep"}])
def test_an_outdated_output_is_withdrawn_though_its_input_has_moved(first):
    protect(album(1, "card"), "out", **first)
    Path("card").rename("album")
    assert (protect("album", "out", others="idle").exit_code, tree("out")) == (3, {})


def test_an_old_verdict_does_not_speak_for_a_newer_file(monkeypatch):
    protect(album(1), "out", others="idle")
    with monkeypatch.context() as patch:
        patch.setattr("privkit._batch.encrypted_store.EncryptedStore.put", lambda *arguments: None)
        protect("album", "out", others="idle", audit=False)
    assert (protect("album", "out", others="idle").exit_code, tree("out")) == (3, {})


def test_a_pattern_given_again_skips_failed_outputs(photo):
    protect(photo, others="idle", keep_failed=True)
    report = protect(sorted(Path().glob("*.png")))
    assert (report.exit_code, list(report.skipped)) == (0, ["photo.protected.failed.png"])


def test_a_subjects_walks_share_their_randomness_across_runs():
    for name in ("a/1", "a/2", "b/1"):
        walks.save(f"walks/{name}.npy", draw_walk())
    Path("walks/b/broken.npy").touch()
    shift()
    walks.save("walks/a/3.npy", draw_walk())
    assert [each.resumed for each in shift().results] == [False, False, False, True, False]
    assert len({data for name, data in tree("out").items() if name.startswith("a/")}) == 1
    assert [each.resumed for each in shift().results] == [True] * 4 + [False]


def test_a_folder_of_frames_is_redone_when_one_frame_changes():
    for name in "ab":
        walks.save_frames(f"walks/{name}", draw_walk())
    shift()
    shutil.copy("walks/b/1.png", "walks/b/5.png")
    assert [each.resumed for each in shift().results] == [True, False]


def test_a_preview_is_made_even_if_all_was_finished():
    walks.save("walks/a.npy", draw_walk())
    shift()
    assert [shift(preview="p.gif").results[0].resumed for _ in range(2)] == [False, True]
    assert Image.open("p.gif").is_animated


def test_the_state_folder_gives_nothing_away():
    album(2, "Anna")
    protect("Anna", "out", others="noise", seed=987654321)
    state = tree(os.environ["PRIVKIT_HOME"])
    stored = b"".join(name.encode() + data for name, data in state.items())
    assert any(name.startswith("state/progress-v1") for name in state)
    assert not any(word in stored for word in (b"Anna", b"987654321", b"noise", b".png", b"box"))


def test_a_damaged_state_folder_costs_only_work():
    album(2)
    run()
    for record in Path(os.environ["PRIVKIT_HOME"]).glob("state/[pd]*/*/*"):
        record.write_bytes(record.read_bytes()[:40])
    assert (len(run()), run()) == (2, set())


STEPS = st.fixed_dictionaries(
    {"others": st.sampled_from(["noise", "idle", "keep"]), "seed": st.integers(0, 1)}
    | dict.fromkeys(["audit", "allow_empty"], st.booleans())
)


@settings(max_examples=15)
@given(st.lists(STEPS, min_size=2, max_size=4))
def test_any_history_of_runs_ends_as_the_last_alone_would(steps):
    for folder in ("out", "fresh"):
        shutil.rmtree(folder, ignore_errors=True)
    album(1)
    add_empty()
    *_, last = (protect("album", "out", **step) for step in steps)
    fresh = protect("album", "fresh", **steps[-1], redo=True)
    assert (tree("out"), last.exit_code) == (tree("fresh"), fresh.exit_code)


def test_a_model_that_arrives_later_redoes_what_went_without_it(monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", ".")
    role = privkit.Role("polish", default="late")
    model = privkit.Model("late", (privkit.ModelFile("late.bin"),), licence="MIT")

    class Polished(Noise):
        name = "polished"

        def fetch_models(self, backends):
            backends.optional(role)

    album(1)
    with installed(Polished, replace(backend("late", object(), role), models=(model,))):
        assert [len(run(others="polished")) for _ in range(2)] == [1, 0]
        Path("late.bin").write_text("weights")
        assert [len(run(others="polished")) for _ in range(2)] == [1, 0]


def test_a_new_setting_counts_without_being_listed_anywhere():
    @dataclass(frozen=True, kw_only=True)
    class Later(Settings):
        sharpen: bool = False

    place = Destination.as_file(Path("a.png"), Origin(), Path("b.png"))
    plain, sharp = (
        Fingerprints(Pipeline(asked, no_progress), None, KnownDigests()).of(place, b"", None)
        for asked in (Later(), Later(sharpen=True))
    )
    assert plain != sharp


def test_a_preview_of_an_earlier_output_is_made_again():
    walks.save("walks/a.npy", draw_walk())
    shift(preview="p.gif", seed=1)
    before = Path("p.gif").read_bytes()
    shift(seed=2)
    shift(preview="p.gif", seed=2)
    assert Path("p.gif").read_bytes() != before
