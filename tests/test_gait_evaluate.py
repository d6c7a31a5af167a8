"""`privkit gait evaluate`, on outputs whose right figures are known."""

import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

import privkit
from privkit_gait.catalogue.shipped import WEIGHTS
from privkit_gait.evaluation.attackers import trial
from privkit_gait.evaluation.results import Evaluation
from privkit_gait.evaluation.scoring.gallery import Gallery
from privkit_gait.evaluation.scoring.study import Study
from privkit_gait.evaluation.walks.pairs import Output
from privkit_gait.evaluation.walks.tree import Tree, Unlabelled, spread
from privkit_gait.networks.classifier import Clinic
from privkit_gait.networks.files import Card, to_bytes
from privkit_gait.roles import AUDITOR
from tests.helpers import ROOT
from tests.stand_in_gait import (
    place_of,
    random_network,
    save_checkpoint,
    save_paper_surrogates,
    save_video_prior,
)
from tests.walks import save, save_tree, walk

pytestmark = pytest.mark.usefixtures("few_walkers")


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
        (["--unlabelled", "--attackers"], "need identity labels"),
        (["--set", "gait.iterations=none"], "gait.iterations"),
        (["--target-subject", "002", "--obfuscate-only"], "real target"),
        (["-o", "out/proof", "--protected", "out"], "may not lie in"),
        (["-o", "data/proof"], "may not lie in"),
        (["--classifier", str(WEIGHTS / "gait-gei.safetensors")], "not a classifier"),
    ],
)
def test_a_wrong_request_names_its_cause(cli, tree, flags, cause):
    run = cli("gait", "evaluate", tree, *flags)
    assert run.exit_code in (1, 2)
    assert cause in run.stderr


def test_a_version_1_evaluation_opens_whole():
    stored = (ROOT / "tests/stored/gait-evaluation-v1.json").read_text()
    assert Evaluation.model_validate_json(stored).model_dump(exclude_unset=True) == json.loads(
        stored
    )


QUICK = ("--set", "gait.iterations=2")


def test_one_command_gives_the_tables_and_plots_for_a_release(cli, monkeypatch):
    monkeypatch.setattr(trial, "STEPS_FOR_EACH_SUBJECT", 1)
    save_tree("data", 3, ("nm-01", "nm-05", "nm-06"), frames=6)
    judge = shutil.copy(WEIGHTS / "gait-motion.safetensors", "<b>$x$.safetensors")
    command = ("gait", "evaluate", "data", "-o", "proof", "--probes", 2, "--judge", judge, *QUICK)
    run = cli(*command, "--same-target-per-subject")
    assert run.exit_code == 0, run.stderr
    found = Evaluation.model_validate_json(Path("proof/evaluation.json").read_text())
    assert list(found.judges) == [f"{judge} (takes part)"]
    assert list(found.ablations) == ["Contour PGD", "VAE only", "Obfuscation only", "Full"]
    assert found.strengths["medium"] == found.ablations["Full"]
    totals = {each.attacker: each.after.total for each in found.attacks.results}
    assert (totals[trial.AVERAGED], totals[trial.REPROTECTED], totals[trial.RETRAINED]) == (3, 6, 6)
    page = Path("proof/evaluation.md").read_text()
    assert "<b>" not in page
    for name in ("attackers", "privacy", "embedding"):
        assert f"({name}.png)" in page
        assert np.asarray(Image.open(f"proof/{name}.png")).std() > 10
    assert "--force" in cli(*command).stderr


def test_without_labels_it_gives_ranks_and_a_classifiers_accuracy(cli):
    for person, folder in enumerate(["Limp", "limp", "typical", "unsorted"]):
        save(f"data/{person}/{folder}/walk.npy", walk(person, frames=12))
        save(f"out/{person}/{folder}/walk.npy", walk(person or 3, frames=12))
    network = Clinic(2)
    network.head.weight.data.zero_()
    network.head.bias.data = torch.tensor([0.0, 1])
    card = {"data": "none", "seed": 0, "steps": 0, "classes": ["typical", "limp"]}
    Path("always-limp.safetensors").write_bytes(
        to_bytes(network, Card(architecture="clinic", arguments={"outputs": 2}, **card))
    )
    flags = ("--protected", "out", "--classifier", "always-limp.safetensors")
    found, _ = evaluate(cli, "--unlabelled", "-o", "proof", "--no-ablations", *flags)
    *kept, replaced = sorted(found.ranks["gait-motion (takes part)"]["Source's rank after"])
    assert (kept, replaced > 1) == ([1, 1, 1], True)
    counts = {name: (rate.count, rate.total) for name, rate in found.classifier.items()}
    assert (counts["Same class before and after"], counts["Accuracy after"]) == ((4, 4), (2, 3))
    assert counts["Accuracy on 'typical' before"] == (0, 1)
    assert Path("proof/ranks.png").exists()


def test_an_output_that_became_its_target_ranks_the_target_first():
    tree = Unlabelled(save_tree("data", 5, ["a"], frames=13))
    target = tree.gallery[4].path
    judges = {"judge": privkit.load_backends().get(AUDITOR)}
    study = Study(Gallery(tree.gallery, judges, print), print, is_labelled=False)
    outputs = [
        Output(probe, target, True) for probe in tree.draw(9, np.random.default_rng(0), target)
    ]
    ranks = study.evaluate(outputs).ranks["judge"]
    assert ranks["Target's rank after"] == [1] * 4
    assert sorted(ranks["Source's rank after"]) == [2, 3, 4, 5]
    assert min(ranks["Target's rank before"]) > 1


def test_a_work_folder_is_resumed_from(cli, tree):
    flags = ("--work", "work", "--probes", 1, "--force", *QUICK)
    first, _ = evaluate(cli, *flags)
    (output,) = Path("work").rglob("*.npy")
    written = output.stat().st_mtime_ns
    assert evaluate(cli, *flags)[0] == first
    assert output.stat().st_mtime_ns == written


def test_the_preset_is_setting_1_of_table_1(cli, monkeypatch):
    for person, subject in enumerate(["075", "102", "103"]):
        for take, condition in enumerate(["nm-01", "nm-05"]):
            save(f"data/{subject}/{condition}/090.npy", walk(person, take, frames=4))
    flags = ("--preset", "paper", "--frames", 2, "--set", "gait.iterations=1", "--offline")
    found, _ = evaluate(cli, *flags, "--probes", 1)
    assert "not its Table I" in found.warnings[0]

    models = Path("models").absolute()
    save_video_prior(models)
    save_paper_surrogates(models)
    save_checkpoint(place_of("gaitbase-casiab", models), random_network(classes=74).state_dict())
    monkeypatch.setenv("PRIVKIT_MODELS", str(models))
    run = cli("gait", "evaluate", "data", *flags, "--accept-licence", "--report", "paper.json")
    assert run.exit_code == 0, run.stderr
    found = Evaluation.model_validate_json(Path("paper.json").read_text())
    assert found.judges["gaitbase-casiab"]["Impersonation after"].total == 1
    assert found.settings["surrogates"] == "deepgaitv2-gait3d, swingait-gait3d"
    assert not any("Table I" in warning for warning in found.warnings)


def test_unusable_sequences_are_left_out_and_counted_before_the_work(cli, tree):
    save("data/000/nm-02/090.npy", np.zeros((5, 64, 44), bool))
    save("data/001/nm-05/090.npy", np.concatenate([walk(), walk(1)], axis=2))
    found, rates = evaluate(cli, "--protected", shutil.copytree(tree, "copy"))
    assert rates["Rank-1 after"].total == 2
    assert "2 sequences were left out" in found.warnings[0]


def test_a_small_draw_takes_every_subject_and_every_target():
    for subject in "abcdef":
        for view in range(8):
            for condition in ("nm-01", "nm-05"):
                save(f"data/{subject}/{condition}/{view}.npy", np.ones(1))
    tree, rng = Tree(Path("data"), "nm-01"), np.random.default_rng(0)
    pairs = tree.draw_pairs(8, ["e", "f"], rng)
    assert len({(pair.source.subject, pair.target.subject) for pair in pairs}) == 8
    assert len({probe.source.subject for probe in spread(tree.draw(48, rng), 6)}) == 6


def test_one_subject_is_too_few(cli):
    assert "at least two subjects" in cli("gait", "evaluate", save_tree("data", 1, frames=2)).stderr
