"""`privkit body swap`, and bad input."""

import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file

from privkit import Manifold, ModelError, PrivkitError
from privkit._plugins.registry import registry
from privkit.testing import installed
from privkit_swap import roles
from privkit_swap.roles import NewBody
from tests import tiny_swap
from tests.helpers import backend, files, read
from tests.swap_rig import (
    GENERATOR,
    HOLE,
    SCENE,
    NoFace,
    Spy,
    generate,
    load,
    noise,
    pipeline_of,
    swap,
)

pytestmark = pytest.mark.usefixtures("with_swap_models")


@pytest.fixture
def run(cli):
    """`privkit body swap` with every model of its own from the folder."""
    Image.fromarray(SCENE[:, :70]).save("photo.png")

    def run(*more):
        flags = ["--offline", "--accept-licence", "--set=swap.steps=2", "--seed=1", "--device=cpu"]
        with patch.dict(registry().protectors, face=NoFace):
            return cli("body", "swap", "photo.png", *flags, *more)

    return run


def assert_refused(done, *words, code=1):
    assert done.exit_code == code, done.stderr
    assert [word for word in words if word not in " ".join(done.stderr.split())] == []
    assert not list(Path().glob("photo.protected*"))


def report():
    return json.loads(Path("report.json").read_text())["results"][0]


def test_the_command_runs_end_to_end_from_a_model_folder(run):
    done = run("--report", "report.json")
    assert done.exit_code == 0, done.stderr
    assert {"openpose", "pidinet", "siglip", "multi-controlnet-lcm"} <= {
        each["name"] for each in report()["backends"]
    }
    assert "wearing" not in Path("report.json").read_text()
    changed = (read("photo.protected.png") != read("photo.png")).any(axis=2)
    assert changed[40:90, 20:40].mean() > 0.99
    assert not changed[:8].any()


def test_the_papers_preset_works_before_and_after_a_manifold_is_built(run, cli):
    unread = ["--use", "pose-finder=spy"]
    with installed(backend("spy", Spy(), roles.POSE_FINDER)):
        done = run("--preset", "paper", "--report", "report.json", *unread)
        assert done.exit_code == 0, done.stderr
        assert "enter as prompts alone" in " ".join(report()["notices"])
        assert "ip-adapter" not in [each["name"] for each in report()["backends"]]
        assert "edges of the original's face" in " ".join(done.stderr.split())
        assert "Embedding the descriptions" in done.stderr
        assert "Embedding the descriptions" not in run("--preset", "paper", *unread).stderr

        Path("guides").mkdir()
        for seed in range(3):
            Image.fromarray(noise(40, 40, seed)).save(f"guides/{seed}.png")
        built = cli("manifold", "build", "bodies", "guides", "--preset", "paper", "--offline")
        assert built.exit_code == 0, built.stderr
        outputs = set()
        for scale in (0, 1):
            flags = ["--manifold=bodies.manifold", f"--set=swap.adapter_scale={scale}", *unread]
            done = run("--preset", "paper", "--report", "report.json", *flags)
            assert done.exit_code == 0, done.stderr
            outputs.add(files()["photo.protected.png"])
    assert "ip-adapter" in [each["name"] for each in report()["backends"]]
    assert len(outputs) == 2
    assert not Path("cache").exists()


def test_without_the_weights_it_names_them_all_and_points_to_redact(run, own_swap_models):
    absent = ["controlnet-softedge", "lcm-lora", "siglip-base"]
    for name in absent:
        shutil.rmtree(own_swap_models / name)
    assert_refused(run(), f"not on this machine: {', '.join(absent)}.", "privkit body redact")


def test_a_download_that_fails_is_the_last_to_be_tried(cli, photo, tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", str(tmp_path / "none"))
    with patch("privkit._models.download.from_hub", side_effect=OSError("refused")) as download:
        assert_refused(cli("body", "swap", photo), "--accept-licence", "privkit body redact")
        assert not download.called
        done = cli("body", "swap", photo, "--accept-licence")
    assert_refused(
        done, "realistic-vision", "openpose, pidinet", "siglip-base", "privkit body redact"
    )
    assert [call.args[0].name for call in download.call_args_list] == ["openpose"]


def test_without_the_extra_nothing_is_fetched(run):
    with (
        patch("privkit._models.packages.find_spec", return_value=None),
        patch("privkit._models.store.Store.fetch") as fetch,
    ):
        assert_refused(run(), "controlnet-aux, peft", "'.[paper]'", "privkit body redact")
    assert not fetch.called


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


def copying(source):
    return lambda path: shutil.copy(path.parents[1] / source, path)


WRONG_WEIGHTS = {
    "controlnet-openpose": (GENERATOR, tiny_swap.save_other_controlnet),
    "controlnet-softedge/diffusion_pytorch_model.fp16.safetensors": (
        GENERATOR,
        copying("sd-vae-ft-mse/diffusion_pytorch_model.safetensors"),
    ),
    "realistic-vision/unet/diffusion_pytorch_model.safetensors": (
        GENERATOR,
        lambda path: path.write_text("<html>Not found</html>"),
    ),
    "sd-safety-checker/safety_checker/model.safetensors": (
        GENERATOR,
        lambda path: save_file({"other": torch.zeros(1)}, path),
    ),
    "lcm-lora/pytorch_lora_weights.safetensors": (
        GENERATOR,
        lambda path: save_file({"transformer.to_q.lora_A.weight": torch.zeros(2, 8)}, path),
    ),
    "ip-adapter/models/ip-adapter_sd15.safetensors": (
        (roles.GUIDE_ADAPTER, "ip-adapter"),
        lambda path: save_file({"image_proj.latents": torch.zeros(1)}, path),
    ),
    "openpose/body_pose_model.pth": (
        (roles.POSE_FINDER, "openpose"),
        copying("table5_pidinet.pth"),
    ),
    "table5_pidinet.pth": (
        (roles.EDGE_FINDER, "pidinet"),
        lambda path: path.write_bytes(pickle.dumps(Trap())),
    ),
    "siglip-base/model.safetensors": (
        (roles.BODY_DESCRIBER, "siglip"),
        copying("clip-vit-h-14/open_clip_model.safetensors"),
    ),
    "clip-vit-h-14/open_clip_model.safetensors": (
        (roles.BODY_DESCRIBER, "clip-interrogator"),
        copying("siglip-base/model.safetensors"),
    ),
}


@pytest.mark.parametrize("name", WRONG_WEIGHTS)
def test_weights_of_the_wrong_kind_are_named(own_swap_models, name):
    loaded, spoil = WRONG_WEIGHTS[name]
    spoil(own_swap_models / name)
    with pytest.raises(ModelError, match=rf"{name.split('/')[0]}\S* does not hold .*Replace"):
        load(*loaded)
    assert not Path("sprung").exists()


def test_an_adapter_for_another_model_is_refused_and_leaves_the_generator_whole(own_swap_models):
    plain = generate()
    tiny_swap.save_ip_adapter(own_swap_models, pipeline_of().unet, text=12)
    adapter = load(roles.GUIDE_ADAPTER, "ip-adapter")
    with pytest.raises(ModelError, match="does not hold the plain IP-Adapter"):
        generate(adapter=adapter, bodies=[NewBody("a man", HOLE, np.ones(adapter.width))])
    assert np.array_equal(generate(), plain)


def test_a_tripped_safety_checker_leaves_no_output(run, own_swap_models):
    tiny_swap.save_safety_checker(own_swap_models, threshold=-2.0)
    assert_refused(run("--keep-failed"), "safety checker flagged", "privkit body redact")


def test_a_generator_that_returns_another_size_is_an_error():
    spy = Spy()
    spy.generate = lambda order, progress: order.scene[1:]
    with pytest.raises(PrivkitError, match=r"Body generator 'spy' .* must give a uint8 picture"):
        swap(SCENE, spy, generates=True)


def manifold(count=2, width=8, entry=None, **changes):
    entry = entry or {"activity": "sports", "description": "a man", "embedded": "photo"}
    arrays = {"embeddings": np.ones((count, width), np.float32)}
    whole = {"kind": "bodies", "embedder": "siglip", "entries": [entry] * count, "arrays": arrays}
    return Manifold(**whole | changes)


@pytest.mark.parametrize(
    ("bad", "flags", "words", "code"),
    [
        (None, [], "is not there", 1),
        (manifold(kind="faces"), [], "not of bodies", 2),
        (manifold(count=1), [], "only one body", 2),
        (manifold(entry={"activity": "sports"}), [], "without an activity or a description", 2),
        (manifold(), ["--preset=paper"], "cannot be searched with clip-interrogator", 2),
        (manifold(embedder="clip-interrogator"), [], "cannot be searched with siglip", 2),
        (manifold(), [], "other weights for siglip", 2),
        (manifold(embedder="clip-interrogator"), ["--preset=paper"], "takes embeddings of 16", 1),
    ],
)
def test_a_manifold_that_will_not_do_is_refused(run, bad, flags, words, code):
    if bad:
        bad.save("bad.manifold")
    assert_refused(run("--manifold", "bad.manifold", *flags), words, code=code)


def test_listing_the_plugin_imports_nothing_heavy():
    program = (
        "import sys, privkit_swap.catalogue, privkit_swap.check, privkit_swap.commands\n"
        "import privkit_swap.protector\n"
        "print({'torch', 'cv2', 'diffusers'} & sys.modules.keys())"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "set()\n", done.stderr
