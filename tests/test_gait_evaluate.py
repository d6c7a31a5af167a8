"""`privkit gait evaluate`, on outputs whose right figures are known."""

import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from privkit_gait.evaluation.study import Evaluation
from privkit_gait.evaluation.tree import Tree
from tests.helpers import ROOT
from tests.walks import save, save_tree, walk


@pytest.fixture
def tree():
    return save_tree("data", 3, frames=26)


def evaluate(cli, *flags):
    run = cli("gait", "evaluate", "data", "--report", "e.json", *flags)
    assert run.exit_code == 0, run.stderr
    assert "flatters the result" in run.stdout
    evaluation = Evaluation.model_validate_json(Path("e.json").read_text())
    return evaluation, evaluation.judges["gait-motion (takes part)"]


def test_unchanged_copies_are_all_recognized(cli, tree):
    evaluation, rates = evaluate(cli, "--protected", shutil.copytree(tree, "copy"))
    assert (rates["Rank-1 before"].count, rates["Rank-1 after"].count) == (3, 3)
    assert (evaluation.looks["IoU"], evaluation.looks["SSIM"]) == (1, 1)
    assert set(evaluation.changes.values()) == {0}


def test_a_frame_that_came_out_blank_is_left_out(cli, tree):
    output = shutil.copytree(tree, "copy") + "/000/nm-05/090.npy"
    save(output, np.load(output) & (np.arange(26) > 0)[:, None, None])
    assert evaluate(cli, "--protected", "copy")[1]["Rank-1 after"].count == 3


def test_withheld_outputs_count_too(cli, tree):
    for person, folder in enumerate(["out", "out", "out.failed"]):
        save(f"{folder}/{person:03d}/nm-05/090.npy", walk((person + 1) % 3, 2, 26))
    evaluation, rates = evaluate(cli, "--protected", "out")
    assert (evaluation.published.count, evaluation.published.total) == (2, 3)
    assert (rates["Rank-1 after"].count, rates["Rank-1 after"].total) == (0, 3)
    shutil.rmtree("out.failed")
    assert "--keep-failed" in cli("gait", "evaluate", tree, "--protected", "out").stderr


def test_it_protects_towards_a_target_subject(cli, tree):
    _, rates = evaluate(cli, "--target-subject", "002", "--probes", 1, "--strength", "high")
    assert (rates["Impersonation before"].count, rates["Impersonation after"].count) == (0, 1)


def test_probes_cover_the_subjects_and_pairs_share_view_and_condition():
    for subject in "abcde":
        for condition in ("nm-01", "nm-05", "bg-01"):
            for view in ("000", "090"):
                save(f"data/{subject}/{condition}/{view}.npy", np.ones(1))
    tree, rng = Tree(Path("data"), "nm-01"), np.random.default_rng(0)
    assert set(Counter(probe.source.subject for probe in tree.draw(10, rng)).values()) == {2}
    pairs = tree.draw_pairs(12, ["d", "e"], rng)
    assert Counter(pair.target.subject for pair in pairs) == {"d": 6, "e": 6}
    for pair in pairs:
        assert pair.source.subject in "abc"
        assert pair.source.condition != "nm-01"
        assert pair.source.path.parts[2:] == pair.target.path.parts[2:]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--gallery", "none"], "nm-01, nm-02, nm-05"),
        (["--target-subject", "102"], "has no probes"),
        (["--judge", "gone.safetensors"], "does not exist"),
        (["--protected", "data", "--method", "vae"], "finished outputs"),
    ],
)
def test_a_wrong_request_names_its_cause(cli, tree, flags, cause):
    run = cli("gait", "evaluate", tree, *flags)
    assert run.exit_code in (1, 2)
    assert cause in run.stderr


def test_a_version_1_evaluation_opens_whole():
    stored = (ROOT / "tests/stored/gait-evaluation-v1.json").read_text()
    assert Evaluation.model_validate_json(stored).model_dump() == json.loads(stored)
