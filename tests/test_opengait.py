"""OpenGait's networks, and files in the gait roles. No published weights are run here."""

import json
import os
import shutil
from functools import cache
from pathlib import Path

import pytest
import torch

import privkit
from privkit import Kind, ModelError, Report, UsageError
from privkit_gait.catalogue.published import PAPER_JUDGE
from privkit_gait.catalogue.shipped import WEIGHTS
from privkit_gait.published import runner
from privkit_gait.published.backends import OpenGaitRecognizer, Settings, backend_for
from privkit_gait.published.checkpoint import read_checkpoint
from privkit_gait.published.networks import DeepGaitV2, GaitBase, SwinGait
from privkit_gait.roles import AUDITOR, CLASSIFIER, DESCRIPTOR, PRIOR, SURROGATE, VIEW_FINDER
from tests.golden_gait import golden_input, weights_of
from tests.stand_in_gait import EXACT, HALF, place_of, random_network, save_checkpoint
from tests.walks import protect_walk, save, walk

GOLDEN = {
    "gaitbase_gait3d": (GaitBase, (1, 1, 1, 1), 3000),
    "gaitbase_casiab": (GaitBase, (1, 1, 1, 1), 74),
    "deepgaitv2_gait3d": (DeepGaitV2, (1, 4, 4, 1), 3000),
    "deepgaitv2_casiab": (DeepGaitV2, (1, 1, 1, 1), 74),
    "swingait_gait3d": (SwinGait, (1, 4, 4, 2), 3000),
    "swingait_ccpg": (SwinGait, (1, 1, 2, 2), 100),
    "sconet_scoliosis1k": (GaitBase, (1, 1, 1, 1), 3),
}
ONE_STEP = {"iterations": 1, "method": "contour"}


@pytest.fixture
def reference():
    data = os.environ.get("PRIVKIT_TEST_DATA")
    if not data or not (folder := Path(data).parent / "reference/opengait").is_dir():
        pytest.skip("needs the golden vectors in PRIVKIT_TEST_DATA/../reference/opengait")
    return folder


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("Checkpoints")
    save_checkpoint(folder / "GaitBase.pt", random_network(classes=74).state_dict())
    save_checkpoint(folder / "ScoNet.pt", random_network(classes=3).state_dict())
    for name in ("prior", "view", "gei"):
        shutil.copy(WEIGHTS / f"gait-{name}.safetensors", folder / f"{name}.safetensors")
    return folder


@cache
def walks(frames=2):
    return torch.stack([torch.tensor(walk(person, frames=frames)) for person in (0, 1)]).float()


def opened(role, file):
    return privkit.load_backends(use={role.name: file}).get(role)


@pytest.mark.parametrize("name", GOLDEN)
def test_golden_vectors(name, reference, record_property):
    spec = json.loads((reference / f"{name}.json").read_text())
    weights = weights_of(spec["state_dict"])
    for key, first in spec["fill_check"].items():
        assert weights[key].flatten()[:3].tolist() == pytest.approx(first, abs=1e-6)
    path = save_checkpoint("golden.pt", weights)
    network = read_checkpoint(path)
    path.unlink()
    assert (type(network), network.depths, network.class_count) == GOLDEN[name]
    assert sum(each.numel() for each in network.parameters()) == spec["parameters"]

    for case in spec["golden"]:
        frames = golden_input(case["frames"], case["width"])
        assert frames.sum() == case["input_sum"]
        output = runner.Runner(network, case["width"], EXACT).embeddings(frames)
        if name.startswith("sconet"):
            output = network.cosines(output)
        wanted = torch.tensor(case["slice"])
        error = (output[0, case["slice_rows"]] - wanted).abs().max() / wanted.square().mean().sqrt()
        record_property("error", float(error))
        assert list(output.shape) == case["output_shape"]
        assert error < 1e-3
        assert float(output.norm()) == pytest.approx(case["output_l2"], rel=1e-4)


@pytest.mark.parametrize(
    ("architecture", "depths", "piece", "frames"),
    [
        (GaitBase, (1,) * 4, 3, 7),
        (DeepGaitV2, (1, 2, 1, 1), 6, 13),
        (SwinGait, (1, 1, 2, 1), 12, 16),
    ],
)
def test_pieces_give_the_whole_walks_embedding(architecture, depths, piece, frames, monkeypatch):
    monkeypatch.setattr(runner, "_PIECE", piece)
    network = random_network(architecture, depths=depths)
    # Narrow, for speed.
    source = torch.rand(1, frames, 64, 4)
    whole, pieced = network(source), runner.Runner(network, 4, EXACT).embeddings(source)
    assert (pieced - whole).norm() < 2e-6 * whole.norm()


def test_pieces_give_the_whole_walks_gradient(monkeypatch):
    monkeypatch.setattr(runner, "_PIECE_WITH_GRADIENT", 4)
    network, source = random_network(DeepGaitV2), torch.rand(1, 8, 64, 4, requires_grad=True)
    both = network(source), runner.Runner(network, 4, EXACT).embeddings(source)
    wanted, found = (torch.autograd.grad(each.square().sum(), source)[0] for each in both)
    # Rounding can move a maximum to another frame.
    assert (found - wanted).norm() < 0.02 * wanted.norm()


def test_a_long_walk_keeps_no_activations_for_its_gradient(monkeypatch):
    monkeypatch.setattr(runner, "_PIECE_WITH_GRADIENT", 6)
    pieces = runner.Runner(random_network(), 4, EXACT)

    def kept(frames):
        sizes, source = [], torch.rand(1, frames, 64, 4, requires_grad=True)
        with torch.autograd.graph.saved_tensors_hooks(lambda t: sizes.append(t.numel()), id):
            pieces.embeddings(source)
        return sum(sizes)

    assert kept(18) < kept(6) / 2


@pytest.mark.parametrize("architecture", [GaitBase, DeepGaitV2, SwinGait])
def test_16_bits_give_nearly_the_same_unit_vectors_and_a_gradient(architecture):
    network, source = random_network(architecture), walks(1).clone().requires_grad_()
    exact, half = (OpenGaitRecognizer(runner.Runner(network, 44, each)) for each in (EXACT, HALF))
    embeddings = half.embed(source)
    assert embeddings.dtype == torch.float32
    products = (embeddings * exact.embed(walks(1))).sum(dim=1)
    assert products.tolist() == pytest.approx([1, 1], abs=1e-3)
    (embeddings[0] @ embeddings[1]).backward()
    assert 0 < source.grad.abs().max() < torch.inf


def test_similarity_is_the_mean_of_the_parts_cosines():
    network = random_network()
    first, second = OpenGaitRecognizer(runner.Runner(network, 44, EXACT)).embed(walks())
    parts = torch.cosine_similarity(*network(walks()), dim=0)
    assert float(first @ second) == pytest.approx(float(parts.mean()), abs=1e-5)


@pytest.mark.parametrize(
    ("classes", "given", "width"), [(3000, {}, 64), (100, {}, 44), (100, {"width": "64"}, 64)]
)
def test_swingait_reads_frames_as_wide_as_in_its_training(classes, given, width):
    network, seen = random_network(SwinGait), []
    network.class_count = classes
    network.layer0.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][0, 0]))
    backend_for(network, Path("x.pt"), Settings(**given), EXACT).embed(walks()[:1])
    margin = (width - 44) // 2
    assert torch.equal(seen[0], torch.nn.functional.pad(walks()[0], (margin, margin)))


def test_sconet_classifies_with_the_class_order_that_is_given(files):
    default = opened(CLASSIFIER, files / "ScoNet.pt")
    older = opened(CLASSIFIER, f"{files}/ScoNet.pt:classes=negative+positive+neutral")
    assert default.classes == ("negative", "neutral", "positive")
    assert older.classes == ("negative", "positive", "neutral")

    network, source = read_checkpoint(files / "ScoNet.pt"), walks().clone().requires_grad_()
    logits = default.logits(source)
    assert torch.allclose(logits, 16 * network.cosines(network(walks())).mean(dim=2), atol=0.02)
    logits[0, 0].backward()
    assert source.grad.flatten(1).any(dim=1).tolist() == [True, False]


def test_no_classifier_ships():
    with pytest.raises(ModelError, match=r"no download.*--use gait-classifier=FILE"):
        privkit.load_backends().get(CLASSIFIER)


def test_files_protect_and_audit_and_the_report_names_them(cli, files):
    surrogate, auditor = files / "GaitBase.pt", shutil.copy(files / "GaitBase.pt", "Copy.pt")
    run = cli(
        *("gait", "protect", save("walk.npy", walk(frames=2)), "--report", "r.json"),
        *("--method", "contour", "--set", "gait.iterations=1", "--target", "walk.npy"),
        *("--use", f"gait-surrogate={surrogate},gait-gei"),
        *("--use", f"gait-auditor={auditor}:threshold=0.999999"),
        "--keep-failed",
    )
    (result,) = Report.load("r.json").results
    assert result.audited, run.stderr
    check, backends = result.checks[0], {each.name: each for each in result.backends}
    assert (check.backend, check.limit) == ("Copy.pt:threshold=0.999999", 0.999999)
    assert check.backend_took_part
    assert backends[str(surrogate)].made_output
    assert backends["gait-gei"].made_output
    (model,) = backends[str(surrogate)].models
    assert (model.name[:7], model.licence, model.published_weights) == ("sha256:", "unknown", None)


@pytest.mark.parametrize(("model", "took_part"), [("pooled", True), ("motion", False)])
def test_a_copy_of_a_shipped_model_is_known_for_what_it_is(model, took_part):
    copy = shutil.copy(WEIGHTS / f"gait-{model}.safetensors", "mine")
    _, result = protect_walk(walk(frames=2), options=ONE_STEP, use={AUDITOR.name: copy})
    assert (result.checks[0].backend, result.checks[0].backend_took_part) == ("./mine", took_part)
    assert result.backends[0].models[0].name == f"gait-{model}"


def test_a_changed_file_is_read_again_and_its_work_redone():
    def run(model):
        shutil.copy(WEIGHTS / f"gait-{model}.safetensors", "mine.safetensors")
        (result,) = privkit.protect(
            "walk.npy",
            kind=Kind.SILHOUETTES,
            others="gait",
            options={"gait": {"method": "contour", "iterations": 12}},
            use={SURROGATE.name: Path("mine.safetensors")},
            audit=False,
            seed=0,
        ).results
        return result.resumed, Path(result.output).read_bytes()

    save("walk.npy", walk(frames=2))
    resumed, outputs = zip(*map(run, ["gei", "gei", "pooled"]), strict=True)
    assert resumed == (False, True, False)
    assert outputs[0] == outputs[1] != outputs[2]


def test_our_own_files_fill_the_other_roles(files):
    assert opened(PRIOR, files / "prior.safetensors").encode(walks()[0]).shape == (2, 4, 16, 11)
    shipped, view = privkit.load_backends(), opened(VIEW_FINDER, files / "view.safetensors")
    assert view.azimuth(walks()[0]) == shipped.get(VIEW_FINDER).azimuth(walks()[0])
    descriptor = opened(DESCRIPTOR, files / "gei.safetensors")
    assert torch.equal(descriptor.embed(walks()), shipped.get(DESCRIPTOR).embed(walks()))


@pytest.mark.parametrize(
    ("role", "file", "message"),
    [
        (SURROGATE, "ScoNet.pt", "is not a recognizer: it holds a gait classifier"),
        (CLASSIFIER, "GaitBase.pt", "is not a classifier: it holds a gait recognizer"),
        (PRIOR, "GaitBase.pt", "is not a prior"),
        (AUDITOR, "prior.safetensors", "is not a recognizer: it holds a gait prior"),
        (VIEW_FINDER, "gei.safetensors", "is not a view finder"),
        (CLASSIFIER, "ScoNet.pt:classes=ill+well", "has 3 classes"),
        (CLASSIFIER, "ScoNet.pt:classes=a+b+a", "has 3 classes"),
        (CLASSIFIER, "ScoNet.pt:threshold=0.5", "takes no threshold"),
        (AUDITOR, "GaitBase.pt:treshold=0.5", "cannot take treshold=0.5"),
        (AUDITOR, "GaitBase.pt:threshold=nan", "cannot take threshold=nan"),
        (AUDITOR, "GaitBase.pt:width=wide", "cannot take width=wide"),
        (AUDITOR, "gei.safetensors:width=64", "takes no 'width'"),
        (AUDITOR, "absent.pt", "does not exist"),
        (AUDITOR, "", "is not a file"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_by_name(files, role, file, message):
    with pytest.raises(ModelError, match=message) as refusal:
        privkit.load_backends(use={role.name: f"{files}/{file}"}).fetch(role)
    assert str(files / file.partition(":")[0]) in str(refusal.value)


def test_wrong_usage_is_refused_before_any_work(files):
    with pytest.raises(UsageError, match="'finder' takes no file"):
        privkit.load_backends(use={"finder": files / "GaitBase.pt"})
    with pytest.raises(UsageError, match="takes one backend"):
        privkit.load_backends(use={AUDITOR.name: [files / "GaitBase.pt", "gait-gei"]})
    with pytest.raises(UsageError, match="Did you mean 'gaitbase-casiab'"):
        privkit.load_backends(use={AUDITOR.name: "gaitbase-casia"})


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("ran",)


STEM = "Backbone.forward_block.conv1.conv.weight"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({STEM: None}, f"nearest to GaitBase, but it lacks '{STEM}'"),
        ({STEM: torch.zeros(64, 2, 3, 3)}, r"shape \[64, 2, 3, 3\], not \[64, 1, 3, 3\]"),
        ({STEM: torch.zeros(64, 1, 3, 3).int()}, "of the type torch.int32"),
        ({STEM: torch.full((64, 1, 3, 3), torch.nan)}, "is not finite"),
        ({"gate.weight": torch.zeros(1)}, "another architecture.*it also has 'gate.weight'"),
        ({"BNNecks.fc_bin": None}, "another architecture.*its first key"),
        ({"note": "hello"}, "more than tensors: 'note'"),
        ({"hook": MakesAFolder()}, r"more than tensors: it asks for \w+\.mkdir"),
    ],
)
def test_checkpoints_load_strictly(files, change, message):
    weights = torch.load(files / "GaitBase.pt", weights_only=True)["model"] | change
    path = save_checkpoint("odd.pt", {key: v for key, v in weights.items() if v is not None})
    with pytest.raises(ModelError, match=f"odd.pt .*{message}"):
        read_checkpoint(path)
    path.unlink()
    assert not Path("ran").exists()


@pytest.mark.parametrize("content", [[torch.zeros(1)], {}, {"model": 3}, {"epoch": 3}])
def test_a_file_without_weights_is_refused(content):
    torch.save(content, "odd.pt")
    with pytest.raises(ModelError, match=r"odd\.pt is not an OpenGait checkpoint"):
        opened(AUDITOR, "odd.pt")


@pytest.mark.parametrize("kept", [0, 5, 100_000])
@pytest.mark.parametrize("name", ["GaitBase.pt", "gei.safetensors"])
def test_a_truncated_file_stops_the_command(cli, files, name, kept):
    Path(name).write_bytes((files / name).read_bytes()[:kept])
    source = save("walk.npy", walk(frames=2))
    run = cli("gait", "protect", source, "--use", f"gait-surrogate={name}")
    assert (run.exit_code, f"{name} is " in run.stderr) == (1, True)
    assert not Path("walk.protected.npy").exists()


def test_a_bare_state_dict_in_16_bits_loads(files):
    network = read_checkpoint(files / "GaitBase.pt")
    wanted = network(walks(1))
    torch.save(network.half().state_dict(), "half.pt")
    assert (read_checkpoint(Path("half.pt"))(walks(1)) - wanted).norm() < 0.01 * wanted.norm()


def test_a_published_recognizer_needs_its_licence_and_its_own_checkpoint(cli, files, monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", str(Path("models").resolve()))
    for name in (PAPER_JUDGE, "gaitbase-gait3d"):
        place_of(name, "models").parent.mkdir(parents=True)
        place_of(name, "models").symlink_to(files / "GaitBase.pt")
    with pytest.raises(ModelError, match=r"academic use only.*--accept-licence"):
        opened(AUDITOR, PAPER_JUDGE)

    judge = privkit.load_backends(use={AUDITOR.name: PAPER_JUDGE}, accept_licence=True).get(AUDITOR)
    assert judge.threshold is None
    assert torch.equal(judge.embed(walks()), opened(AUDITOR, files / "GaitBase.pt").embed(walks()))
    run = cli("models", "check", "gaitbase-gait3d", "--accept-licence")
    assert run.exit_code == 1
    assert "it holds a GaitBase with 74 classes" in " ".join(run.stderr.split())
