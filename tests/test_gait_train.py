"""`privkit gait train`, and the files that it writes."""

import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file

from privkit import ModelError
from privkit_gait.catalogue.shipped import BACKENDS, WEIGHTS, file_name
from privkit_gait.networks.files import load
from privkit_gait.training import loop
from privkit_gait.training.corpus import Walk
from privkit_gait.training.recipes import RECIPES, fit_network
from tests.walks import QUICK, protect_walk, save_tree, walk


@pytest.mark.parametrize("name", [backend.name for backend in BACKENDS if backend.models])
def test_a_shipped_model_is_of_version_1_and_follows_its_recipe(name):
    _, card = load(WEIGHTS / file_name(name))
    assert (card.version, card.data, card.seed) == (1, "synthetic walkers", 0)
    assert (card.architecture, card.steps) == (RECIPES[name].architecture, RECIPES[name].steps)


def test_a_seed_rebuilds_the_same_file(cli):
    for folder, seed in (("a", 0), ("b", 0), ("c", 1)):
        cli("gait", "train", "gait-view", "--scale", 0.01, "--seed", seed, "-o", folder)
    first, again, other = (Path(each, "gait-view.safetensors").read_bytes() for each in "abc")
    assert first == again != other


def test_models_trained_on_a_users_tree_are_used(cli, monkeypatch):
    tree = save_tree("data", 10, ("a", "b"), frames=14)
    run = cli("gait", "train", "--data", tree, "--scale", 0.002, "-o", "mine")
    assert run.exit_code == 0, run.stderr
    assert "have seen your subjects" in run.stderr
    cards = [load(path)[1] for path in Path("mine").iterdir()]
    assert [card.data for card in cards] == ["the user's own sequences"] * 6
    monkeypatch.setenv("PRIVKIT_MODELS", "mine")
    _, result = protect_walk(walk(frames=4), options=QUICK, audit=False)
    assert (
        "Your files of model 'gait-prior' are not its maker's own, so results may differ."
        in result.notices
    )


def test_an_interrupted_run_ends_as_a_whole_one_does(monkeypatch):
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    corpus = [Walk.of(str(n // 2), "90", walk(n // 2, n, frames=8)) for n in range(4)]

    def train(name, progress):
        run = loop.Run(0, 4, torch.device("cpu"), torch.float32, Path(name), progress)
        return fit_network("pooled", corpus, run).state_dict()

    def interrupt(text, done):
        if done >= 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train("cut.pt", interrupt)
    seen = []
    resumed = train("cut.pt", lambda text, done: seen.append(done))
    assert seen == [0.5, 0.75]
    torch.testing.assert_close(resumed, train("whole.pt", lambda *_: None), rtol=0, atol=0)


def test_too_few_subjects_are_refused(cli):
    run = cli("gait", "train", "gait-gei", "--data", save_tree("data", 2, frames=2), "-o", "mine")
    assert run.exit_code == 1
    assert "needs 10 subjects" in run.stderr


def test_a_model_is_kept_without_force(cli):
    Path("gait-view.safetensors").write_bytes(b"days of work")
    assert "--force" in cli("gait", "train", "gait-view", "-o", ".").stderr
    assert Path("gait-view.safetensors").read_bytes() == b"days of work"


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [(None, "not a model"), ({"privkit-gait-model": '{"version": 2}'}, "Upgrade")],
)
def test_other_files_are_refused(metadata, cause):
    save_file({"weight": torch.zeros(1)}, "other.safetensors", metadata)
    with pytest.raises(ModelError, match=cause):
        load(Path("other.safetensors"))


def test_walker_models_do_not_pass_for_a_users_own(cli):
    Path("models").mkdir()
    shutil.copy(WEIGHTS / file_name("gait-gei"), "models")
    tree = save_tree("data", 2, ("a",), frames=3)
    run = cli("gait", "train", "gait-gei", "--data", tree, "-o", "models")
    assert (run.exit_code, "trained on other data" in run.stderr) == (2, True)
