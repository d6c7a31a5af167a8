"""`privkit gait release`, and data as labs have it."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import privkit
from privkit_gait.release import page
from privkit_gait.release.attack import Summary, attack
from tests import videos, walks
from tests.helpers import FAKE_FLAGS, ROOT, files
from tests.test_gait_reenact import crossing, passing

NAMES = ("Ada-Voss", "Ben-Okoro", "Cem-Yildiz")


def cohort(names=NAMES, takes=("normal", "fast")):
    for person, name in enumerate(names):
        for take, condition in enumerate(takes):
            walks.save(f"lab/{name}/{condition}/{name}-side.npy", walks.walk(person, take, 20))
    return "lab"


def test_a_release_names_nobody_and_its_key_lies_outside(cli):
    run = cli("gait", "release", cohort(), "-o", "out", "--keep-names")
    assert run.exit_code == 0, run.stderr
    assert "none is a person's: fast, normal." in run.stderr
    released = {name: data for name, data in files().items() if name.startswith("out/")}
    for name, data in released.items():
        assert not any(each in name or each.encode() in data for each in NAMES)
    key = json.loads(Path("out.key.json").read_text())
    assert sorted(key["subjects"].values()) == list(NAMES)
    assert all(Path("out", each, "fast/walk-001.npy").exists() for each in key["subjects"])
    assert Path("out.key.json").stat().st_mode & 0o077 == 0

    sums = dict(line.split("  ")[::-1] for line in Path("out/SHA256SUMS").read_text().splitlines())
    del released["out/SHA256SUMS"]
    assert sums == {n[4:]: hashlib.sha256(data).hexdigest() for n, data in released.items()}
    first_paragraph = Path("out/README.html").read_text().split("<p")[1]
    assert "too small to test" in first_paragraph
    assert page.BENCHMARK in first_paragraph


def test_with_the_wrong_level_no_name_gets_out_and_a_seed_repeats_the_walks(cli):
    for view in (54, 90):
        for person, name in enumerate(NAMES[:2]):
            walks.save(f"lab/{view}/{name}.npy", walks.walk(person, 0, 16, view))
    Path("lab/notes.npz").touch()
    Path("empty").mkdir()
    Path("two").symlink_to("empty")
    runs = [cli("gait", "release", "lab", "-o", name, "--seed=1") for name in ("one", "two")]
    assert [run.exit_code for run in runs] == [0, 0]
    assert "Skipped lab/notes.npz" in runs[0].stderr
    assert {path.name for path in Path("one").glob("*/*")} == {"walk-001.npy", "walk-002.npy"}
    first, second = ({p.read_bytes() for p in Path(n).glob("*/*")} for n in ("one", "empty"))
    assert first == second


def test_a_cohort_of_blank_walks_gives_each_files_reason(cli):
    for name in NAMES:
        walks.save(f"lab/{name}/walk.npy", np.zeros((20, 64, 44), bool))
    run = cli("gait", "release", "lab", "-o", "out")
    assert (run.exit_code, run.stderr.count("Every frame is blank")) == (3, 3)


def test_the_pages_figure_is_the_benchmarks():
    assert page.BENCHMARK in " ".join((ROOT / "docs/benchmarks.md").read_text().split())


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--key", "out/key.json"], "must not lie inside"),
        (["--key", "mine.json"], "never overwritten"),
        (["--hold", "cadence"], "--accept-untested"),
        (["--set", "gait.hold=shoe"], "gait.hold cannot be"),
    ],
)
def test_a_wrong_request_writes_nothing(cli, flags, said):
    Path("mine.json").write_text("mine")
    cohort()
    before = files()
    assert said in cli("gait", "release", "lab", "-o", "out", *flags).stderr
    assert files() == before


def test_a_release_that_the_attacker_undoes_is_not_saved(cli, monkeypatch):
    monkeypatch.setattr(
        "privkit_gait.release.cohort.Cohort._protected", lambda _, walk, seed, audit: walk
    )
    run = cli("gait", "release", cohort([f"s{n}" for n in range(8)]), "-o", "out")
    assert run.exit_code == 3
    assert "clearly beats chance" in run.stderr
    assert [path.name for path in Path().iterdir()] == ["lab"]


def test_a_walk_without_a_step_is_left_out_and_the_rest_are_released(cli):
    walks.save(f"{cohort()}/Ada-Voss/still.npy", walks.walk(0)[[3] * 20])
    run = cli("gait", "release", "lab", "-o", "out")
    assert "still.npy" in run.stderr
    assert "no step can be read" in run.stderr
    assert (run.exit_code, len(list(Path("out").rglob("*.npy")))) == (3, 6)


def test_the_attack_seldom_cries_wolf_and_finds_a_planted_leak():
    def outcome(seed, leak):
        rng = np.random.default_rng(seed)
        people = leak * rng.normal(size=(12, 20))
        own, released = (
            [Summary(str(n), {"x": people[n] + rng.normal(size=20)}) for n in [*range(12)] * 4]
            for _ in range(2)
        )
        return attack([(own, released)])

    assert sum(outcome(seed, 0).beats_chance for seed in range(20)) <= 1
    assert outcome(0, 0.7).beats_chance


def test_two_commands_take_a_folder_of_videos_to_a_release(cli, monkeypatch):
    monkeypatch.setattr("privkit_gait.reenact.cues._STEPPING_FROM", 0)
    for name in NAMES[:2]:
        Path("clips", name).mkdir(parents=True)
        videos.write(f"clips/{name}/monday.mp4", list(passing(12)))
    assert cli("gait", "extract", "clips", "-o", "walks", *FAKE_FLAGS).exit_code == 0
    assert list(privkit.find_sequences("walks").subjects) == list(NAMES[:2])
    run = cli("gait", "release", "walks", "-o", "out")
    assert run.exit_code == 0, run.stderr
    assert len(list(Path("out").rglob("*.pkl"))) == 4


def test_a_plan_says_whose_walk_to_take_from_a_video(cli):
    videos.write("clip.mp4", list(passing(12)))
    assert cli("people", "clip.mp4", "--plan", "plan.json").exit_code == 0
    plan = json.loads(Path("plan.json").read_text())
    del plan["inputs"][0]["people"][0]
    Path("plan.json").write_text(json.dumps(plan))
    assert (
        cli("gait", "extract", "clip.mp4", "-o", "walks", "--plan=plan.json", *FAKE_FLAGS).exit_code
        == 0
    )
    assert list(privkit.find_sequences("walks").subjects) == ["clip-002"]


def test_views_that_were_taken_for_subjects_get_a_notice_and_the_level_can_be_given(cli):
    for person in range(2):
        for take in range(2):
            walks.save_frames(f"walks/090-0{take}/{person:05}", walks.walk(person, 0)[take:])
    flags = ("walks", "--method=reenact", "--same-target-per-subject", "--seed=1")
    assert "--subject-level 2" in cli("gait", "protect", *flags, "-o", "one").stderr
    run = cli("gait", "protect", *flags, "-o", "two", "--subject-level", 2)
    assert (run.exit_code, "--subject-level" in run.stderr) == (0, False)
    assert list(privkit.find_sequences("walks", subject_level=2).subjects) == ["00000", "00001"]
    assert cli("gait", "protect", *flags, "--subject-level", 3).exit_code == 2


def test_a_frame_with_only_a_speck_counts_as_blank():
    source = crossing(0, 12)
    source[0] = False
    blank = walks.bodies(walks.save_frames("blank", source))
    source[0, 100:103, 5:8] = True
    assert (walks.bodies(walks.save_frames("speck", source)) == blank).all()


def test_frames_that_were_cut_to_the_figure_each_keep_their_size(cli):
    cut = [
        np.pad(body[body.any(axis=1)][:, body.any(axis=0)], 6) for body in walks.raw_walk(frames=12)
    ]
    run = cli(
        "gait",
        "protect",
        walks.save_frames("crops", cut),
        "-o",
        "out",
        "--seed=0",
        "--set=gait.iterations=20",
    )
    assert run.exit_code == 0, run.stderr
    assert "sizes can show" in run.stderr
    for number, before in enumerate(cut, 1):
        after = np.asarray(Image.open(f"out/{number}.png")) > 0
        assert 0.75 < (before & after).sum() / (before | after).sum() < 0.97


def test_a_new_body_that_does_not_fit_the_cut_frames_gets_frames_of_one_size(cli):
    cut = [body[body.any(axis=1)][:, body.any(axis=0)] for body in walks.raw_walk(frames=20)]
    run = cli(
        "gait",
        "protect",
        walks.save_frames("crops", cut),
        "-o",
        "anew",
        "--method=reenact",
        "--seed=0",
    )
    assert run.exit_code == 0, run.stderr
    assert len({Image.open(path).size for path in Path("anew").iterdir()}) == 1
