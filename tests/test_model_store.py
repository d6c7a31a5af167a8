import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from privkit import PERSON_FINDER, Backend, Model, ModelError, ModelFile
from privkit._models.store import Store, find
from privkit.testing import FakeModel, installed
from tests.helpers import SAMPLE, protect
from tests.model_host import COMMIT, SHA256, WEIGHTS


@pytest.fixture(autouse=True)
def user_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", str(tmp_path / "mine"))
    return tmp_path / "mine"


def model_at(server, path="good", **fields):
    file = ModelFile("w.bin", SHA256, len(WEIGHTS), f"{server.url}/{path}")
    return Model("toy", (file,), **{"licence": "MIT", **fields})


def toy_backend(model, load=lambda setup: FakeModel()):
    return Backend("toy", roles=(PERSON_FINDER,), load=load, models=(model,))


def cached_files():
    return [path for path in Path(os.environ["PRIVKIT_HOME"]).rglob("*") if path.is_file()]


def test_a_model_is_downloaded_once_with_progress(server):
    steps = []
    stored = Store(progress=lambda text, done: steps.append(done)).fetch(model_at(server))
    assert (stored.folder / "w.bin").read_bytes() == WEIGHTS
    assert stored.published
    assert any(step and step < 1 for step in steps)
    assert Store(offline=True).fetch(model_at(server)) == stored
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("path", "cause"),
    [("missing", "404"), ("wrong", "SHA256"), ("cut", "download of w.bin failed")],
)
def test_a_bad_download_caches_nothing_and_names_the_folder(server, user_folder, path, cause):
    with pytest.raises(ModelError, match=cause) as error:
        Store().fetch(model_at(server, path))
    assert str(user_folder / "toy") in str(error.value)
    assert cached_files() == []


@pytest.mark.parametrize(("repo", "expected"), [("good", "True True"), ("wrong", "deleted None")])
def test_downloads_from_the_hub_are_verified(server, tmp_path, repo, expected):
    program = f"""
from privkit import Model, ModelError, ModelFile
from privkit._models.store import Store, find
file, steps = ModelFile("unet/w.bin", "{SHA256}"), []
model = Model("toy", (file,), licence="MIT", repo="toys/{repo}", revision="{COMMIT}")
try:
    stored = Store(progress=lambda text, done: steps.append(done)).fetch(model)
    print((stored.folder / file.name).exists() and find(model) == stored.folder, 1 in steps)
except ModelError as error:
    print("deleted" if "was deleted" in str(error) else error, find(model))
"""
    hub = {"HF_ENDPOINT": server.url, "HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "0"}
    run = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | hub, capture_output=True, text=True
    )
    assert run.stdout.strip() == expected, run.stderr


def test_a_host_that_is_down_is_tried_once_and_the_message_names_the_cause(server, monkeypatch):
    model, store = model_at(server), Store()
    server.shutdown()
    server.server_close()
    with pytest.raises(ModelError, match=r"cannot be reached \(.*refused.*--offline"):
        store.fetch(model)
    monkeypatch.setattr("privkit._models.download.from_url", pytest.fail)
    with pytest.raises(ModelError, match=r"'other'.*cannot be reached"):
        store.fetch(replace(model, name="other"))


def test_offline_makes_no_request(server):
    with pytest.raises(ModelError, match="--offline is set"):
        Store(offline=True).fetch(model_at(server))
    assert server.requests == []


def test_a_damaged_cache_is_dropped_and_then_downloaded_again(server):
    model = model_at(server)
    (Store().fetch(model).folder / "w.bin").write_bytes(b"rot")
    with pytest.raises(ModelError, match="did not match"):
        Store().fetch(model)
    assert find(model) is None
    assert Store().fetch(model).published


@pytest.mark.parametrize("inside", ["toy", "."])
def test_the_users_folder_comes_first_and_other_weights_are_reported(
    server, user_folder, photo, inside
):
    (user_folder / inside).mkdir(parents=True)
    (user_folder / inside / "w.bin").write_bytes(b"fine-tuned")
    with installed(toy_backend(model_at(server))):
        (result,) = protect(photo, use={"finder": "toy"}).results
    assert result.notices == [
        "Your files of model 'toy' are not its maker's own, so results may differ."
    ]
    assert (user_folder / inside / "w.bin").exists()
    assert server.requests == []


def test_a_restricted_licence_is_accepted_once(server):
    model = model_at(server, licence="AGPL-3.0", restricted=True)
    with pytest.raises(ModelError, match=r"AGPL-3\.0.*--accept-licence"):
        Store().fetch(model)
    assert server.requests == []
    assert Store(accept_licence=True).fetch(model) == Store().fetch(model)
    with pytest.raises(ModelError, match="--accept-licence"):
        Store().fetch(replace(model, licence="New terms"))


def test_a_model_that_cannot_be_had_exits_1_and_is_tried_once(cli, server, photo):
    Path("two.png").write_bytes(photo.read_bytes())
    with installed(toy_backend(model_at(server, "missing"))):
        run = cli("body", "redact", photo, "two.png", "--use", "finder=toy", fakes=False)
    assert run.exit_code == 1
    assert run.stderr.count(".png: Model 'toy' is not available") == 2
    assert len(server.requests) == 1


def test_a_backend_is_loaded_once_for_many_calls(server, photo):
    folders = []
    backend = toy_backend(
        model_at(server), lambda s: folders.append(s.folders["toy"]) or FakeModel()
    )
    with installed(backend):
        codes = [protect(photo, use={"finder": "toy"}).exit_code for _ in range(2)]
    assert (codes, folders) == ([0, 0], [find(model_at(server))])


def test_list_pull_and_check(cli, server):
    def row():
        return next(line for line in cli("models", "list").stdout.splitlines() if "toy" in line)

    with installed(toy_backend(model_at(server))):
        assert "not downloaded" in row()
        assert cli("models", "check", "toy", "--offline").exit_code == 1
        assert cli("models", "pull", "toy").exit_code == 0
        assert str(find(model_at(server))) in row()
        assert "toy as finder: found" in cli("models", "check", "toy").stdout
        assert cli("models", "pull", "tyo").exit_code == 2


def test_check_passes_over_terms_that_were_not_accepted(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", str(tmp_path))
    (tmp_path / "weights").write_bytes(WEIGHTS)
    model = Model("toy", (ModelFile("weights"),), licence="Research", restricted=True)
    monkeypatch.setattr("privkit._models.store.find", lambda each: each == model and tmp_path)
    with installed(toy_backend(model)):
        run = cli("models", "check")
    assert "Skipped toy, which needs --accept-licence" in run.stderr
    assert "Model 'toy'" not in run.stderr


def test_check_fails_a_finder_that_sees_nobody_in_the_sample(cli, server):
    class Blind(FakeModel):
        def find(self, pixels):
            return []

    with installed(toy_backend(model_at(server), lambda setup: Blind())):
        run = cli("models", "check", "toy")
    assert run.exit_code == 1
    assert "found nobody" in run.stderr


def test_the_default_models_missing_offline_is_a_short_error(tmp_path):
    command = [
        sys.executable,
        "-m",
        "privkit",
        "body",
        "redact",
        SAMPLE,
        "-o",
        "o.jpg",
        "--offline",
    ]
    environment = os.environ | {"HF_HUB_CACHE": str(tmp_path / "empty")}
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    (line,) = run.stderr.splitlines()
    assert run.returncode == 1
    assert "privkit models pull detr-resnet-50" in line


def test_a_model_stays_when_another_of_its_repository_moves_the_branch(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    cache = tmp_path / "models--toys--both"
    for name, commit in (("old.bin", "a" * 40), ("new.bin", "b" * 40)):
        for file in (cache / "snapshots" / commit / name, cache / "refs" / "main"):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(commit)
    model = Model("toy", (ModelFile("old.bin"),), licence="MIT", repo="toys/both")
    assert Store(offline=True).fetch(model).folder.name == "a" * 40
