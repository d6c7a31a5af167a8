"""`privkit gait protect` with the shipped models."""

from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

import privkit
from privkit import Kind, Report
from privkit.testing import check_protector, installed
from privkit_gait.catalogue.shipped import WEIGHTS
from privkit_gait.method import targets
from privkit_gait.protector import Gait
from privkit_gait.roles import AUDITOR, VIEW_FINDER
from privkit_gait.silhouettes import measures
from privkit_gait.silhouettes.alignment import aligned
from tests.helpers import ROOT, backend
from tests.walks import QUICK, bodies, protect_walk, raw_walk, save, save_tree, walk

QUICK_FLAGS = ["--set", "gait.iterations=4"]


@pytest.fixture
def chosen(monkeypatch):
    """The walkers that were picked as targets, in order."""
    picks, pick = [], targets._far_walker
    monkeypatch.setattr(targets, "_far_walker", lambda *a: picks.append(pick(*a)) or picks[-1])
    return picks


def auditor_that_sees(*matches):
    """For each attempt in turn, whether source and output are one person."""
    # Each attempt is compared twice: aligned afresh, and aligned alike.
    answers = iter([value for match in matches for value in (1.0, 1.0 if match else -1.0) * 2])

    class Auditor:
        threshold = 0.5

        def embed(self, walks):
            return torch.tensor([[next(answers)]])

    return installed(backend("scripted", Auditor(), AUDITOR))


def test_it_keeps_the_contract():
    check_protector(Gait, options={"iterations": 16, "strength": "high"})


def test_the_shipped_models_fit_in_20_mb():
    assert 0 < sum(path.stat().st_size for path in WEIGHTS.iterdir()) <= 20e6


def test_the_example_is_protected_in_place_and_stays_clean(cli):
    source = ROOT / "examples/walk"
    run = cli("gait", "protect", source, "-o", "out", "--report", "r.json", "--seed", 0)
    assert run.exit_code == 0, run.stderr
    assert "File names are unchanged" in run.stderr
    assert set(np.unique(Image.open("out/7.png"))) == {0, 255}
    before, after = bodies(source), bodies("out")
    assert 0.87 < measures.mean_iou(before, after) < 0.93
    assert measures.specks(aligned(after)) <= measures.specks(aligned(before))
    (required,) = [each for each in Report.load("r.json").results[0].checks if each.required]
    assert (required.backend, required.backend_took_part) == ("gait-motion", False)


def test_real_raw_frames_are_protected(cli, data):
    root = data / "gait/raw_png"
    run = cli("gait", "protect", root, "-o", "out", "--seed", 0)
    assert run.exit_code == 0, run.stderr
    names = [
        sorted(p.relative_to(each) for p in each.rglob("*.png")) for each in (root, Path("out"))
    ]
    assert names[0] == names[1]


@pytest.mark.parametrize("strength", ["low", "high"])
@pytest.mark.usefixtures("few_walkers")
def test_strength_sets_the_iou(strength):
    source = walk(frames=13)
    output, _ = protect_walk(source, options={"strength": strength}, audit=False)
    wanted = {"low": 0.93, "high": 0.85}[strength]
    assert wanted <= measures.mean_iou(source, output) < wanted + 0.01


@pytest.mark.usefixtures("few_walkers")
def test_every_frame_of_a_long_walk_changes_without_a_seam():
    source = walk(frames=140)
    output, _ = protect_walk(source, options={"iterations": 24}, audit=False)
    assert (output != source).sum(axis=(1, 2)).min() > 15
    jumps, natural = ((each[1:] != each[:-1]).sum(axis=(1, 2)) for each in (output, source))
    assert (jumps - natural).max() < 40


def test_losing_a_stray_line_does_not_pass_for_protection():
    class Tidier(Gait):
        name = "tidier"

        def protect(self, task):
            for frame in task.clip:
                yield frame.with_pixels(frame.pixels * (np.arange(152) != 2)[:, None, None])

    source = raw_walk(frames=14)
    source[:, 2, 30:90] = True
    with installed(Tidier):
        output, result = privkit.protect_array(source, kind=Kind.SILHOUETTES, others="tidier")
    assert (output, result.status) == (None, "withheld")


def test_two_people_in_a_frame_are_refused():
    with pytest.raises(privkit.PrivkitError, match="two figures"):
        protect_walk(np.concatenate([raw_walk(0, frames=3), raw_walk(1, frames=3)], axis=2))


@pytest.mark.usefixtures("few_walkers")
def test_blank_frames_stay_in_place():
    source = raw_walk(frames=8)
    source[[0, 3, 7]] = False
    output, _ = protect_walk(source, options=QUICK, keep_failed=True)
    assert np.array_equal(output.any(axis=(1, 2)), source.any(axis=(1, 2)))


@pytest.mark.parametrize("frames", [1, 2])
@pytest.mark.parametrize("options", [{}, {"recipe": "paper"}, {"method": "contour"}])
@pytest.mark.usefixtures("few_walkers")
def test_very_short_walks_are_changed_and_audited(frames, options):
    source = walk(frames=frames)
    output, result = protect_walk(source, options={"iterations": 12} | options, keep_failed=True)
    assert result.audited
    assert 0.5 < measures.mean_iou(source, output) < 1


@pytest.mark.parametrize(
    "flags",
    [["--method", "vae"], ["--method", "contour"], ["--obfuscate-only"], ["--preset", "paper"]],
)
def test_each_variant_moves_away_from_the_source(cli, flags):
    shared = ["--set", "gait.iterations=15", "--report", "r.json", "--seed", 0]
    run = cli("gait", "protect", save("walk.npy", walk(frames=13)), *flags, *shared)
    assert run.exit_code == 0, run.stderr
    assert Report.load("r.json").results[0].checks[0].value < 0.95


def test_a_named_target_pulls_the_walk_towards_it():
    source, target = walk(0), walk(1)
    options = {"target": save("target.npy", target), "iterations": 30}
    output, _ = protect_walk(source, options=options, audit=False)
    walks = torch.tensor(np.stack([source, output, target])).float()
    before, after, wanted = privkit.load_backends().get(AUDITOR).embed(walks)
    assert after @ wanted > max(before @ wanted + 0.1, after @ before)


def test_a_missing_target_stops_the_run(cli):
    run = cli("gait", "protect", save("walk.npy", walk(frames=2)), "--target", "nobody.npy")
    assert run.exit_code == 1
    assert "nobody.npy" in run.stderr


@pytest.mark.parametrize("azimuth", [54, 90, 270, 306])
def test_the_view_and_direction_are_found(azimuth):
    found = privkit.load_backends().get(VIEW_FINDER).azimuth(torch.tensor(walk(azimuth=azimuth)))
    assert abs(found - azimuth) <= 18


@pytest.mark.parametrize("is_shared", [False, True])
@pytest.mark.usefixtures("few_walkers")
def test_targets_are_fresh_unless_asked_otherwise(cli, chosen, is_shared):
    flags = ["--same-target-per-subject"] * is_shared + ["--no-audit", "--seed", 0, *QUICK_FLAGS]
    assert cli("gait", "protect", save_tree("data", 2, frames=4), *flags).exit_code == 0
    assert len(chosen) == 6
    assert len({id(traits) for traits in chosen}) == (2 if is_shared else 6)


@pytest.mark.parametrize(("second_matches", "status"), [(False, "published"), (True, "withheld")])
def test_a_failed_audit_gets_one_more_target(chosen, second_matches, status):
    with auditor_that_sees(True, second_matches):
        output, result = protect_walk(walk(frames=4), options=QUICK, use={AUDITOR.name: "scripted"})
    assert (result.status, output is None) == (status, second_matches)
    assert len(chosen) == 2
    assert chosen[0] != chosen[1]


@pytest.mark.usefixtures("few_walkers")
def test_a_labelled_tree_sets_its_own_limit():
    tree = save_tree("data", 5, ("a", "b"), frames=14)
    options = {"gait": {"iterations": 1, "method": "contour"}}
    report = privkit.protect(tree, kind=Kind.SILHOUETTES, others="gait", options=options, seed=0)
    assert {result.status for result in report.results} == {"withheld"}
    required, other, *_ = report.results[0].checks
    assert "calibrated on this data set" in required.what
    assert required.limit != privkit.load_backends().get(AUDITOR).threshold
    assert (other.what, other.required) == ("similarity to the nearest other subject", False)


@pytest.mark.parametrize(("shrink", "frames"), [(2, 28), (1, 6)], ids=["a child", "briefly"])
def test_a_companion_is_refused(shrink, frames):
    source, other = raw_walk(0), raw_walk(1)[:frames, ::shrink, ::shrink]
    beside = np.zeros_like(source)
    beside[:frames, -other.shape[1] :, : other.shape[2]] = other
    with pytest.raises(privkit.PrivkitError, match="two figures"):
        protect_walk(np.concatenate([source, beside], axis=2))


def test_the_target_is_never_overwritten(cli):
    source, friend = save("walk.npy", walk(frames=3)), save("friend.npy", walk(1, frames=3))
    run = cli("gait", "protect", source, "--target", friend, "-o", friend, "--force")
    assert (run.exit_code, "would destroy" in run.stderr) == (2, True)
    assert np.array_equal(np.load(friend), walk(1, frames=3))


def test_scattering_moves_one_walk_differently_in_each_run():
    source, options = walk(frames=13), {"strength": "high", "method": "vae", "iterations": 20}

    def likeness_of_two_runs(**own):
        runs = (protect_walk(source, seed, options | own, audit=False)[0] for seed in (0, 1, 2))
        changes = [run.mean(axis=0).ravel() - source.mean(axis=0).ravel() for run in runs]
        return np.corrcoef(changes)[np.triu_indices(3, 1)].mean()

    assert likeness_of_two_runs(same_target_per_subject=True) < likeness_of_two_runs() - 0.1
