"""The body generator and the annotators."""

import sys
from dataclasses import replace
from pathlib import Path
from types import ModuleType, SimpleNamespace
from unittest.mock import patch

import cv2
import numpy as np
import pytest
import torch

import privkit
from privkit._plugins.registry import registry
from privkit_swap import roles
from privkit_swap.backends import residency
from privkit_swap.backends.annotators import import_annotator
from privkit_swap.roles import NewBody
from tests.helpers import SAMPLE, read
from tests.swap_rig import (
    GENERATOR,
    HOLE,
    ORDER,
    Spy,
    calls_of,
    ellipse,
    generate,
    load,
    noise,
    pipeline_of,
    published,
    swap,
)

pytestmark = pytest.mark.usefixtures("with_swap_models")


@pytest.mark.parametrize(
    "change",
    [
        {"pose": noise(64, 64, 3)},
        {"edges": noise(64, 64, 3)},
        {"inpaint_scale": 0.0},
        {"bodies": [NewBody("a woman", HOLE)]},
        {"bodies": [NewBody("a man", HOLE), NewBody("a woman", HOLE)]},
        {"guidance": 5.0},
        {"seed": 1},
    ],
    ids=lambda change: next(iter(change)),
)
def test_each_control_and_the_guide_change_the_result(change):
    plain = generate()
    assert np.array_equal(plain, generate())
    assert not np.array_equal(plain[HOLE], generate(**change)[HOLE])


def test_each_control_reaches_its_own_controlnet(swap_models):
    nets = pipeline_of().controlnet
    names = [Path(net.config._name_or_path).name for net in nets.nets]
    assert names == ["controlnet-inpaint", "controlnet-openpose", "controlnet-softedge"]
    call = calls_of(nets, inpaint_scale=0.9, pose_scale=0.8, edge_scale=0.7)[0]
    scene, pose, edges = (each[0].permute(1, 2, 0).float() for each in call["controlnet_cond"])
    assert call["conditioning_scale"] == [0.9, 0.8, 0.7]
    assert np.array_equal((scene == -1).all(dim=2), HOLE)
    assert np.allclose(scene[~HOLE] * 255, ORDER.scene[~HOLE], atol=1)
    assert np.allclose(pose * 255, ORDER.pose, atol=1)
    assert np.allclose(edges * 255, ORDER.edges, atol=1)


def test_the_default_is_six_steps_of_lcm_with_its_lora():
    pipeline = pipeline_of()
    assert type(pipeline.scheduler).__name__ == "LCMScheduler"
    assert len(calls_of(pipeline.unet, steps=None)) == 6
    with_lora = generate()
    pipeline.disable_lora()
    try:
        assert not np.array_equal(with_lora, generate())
    finally:
        pipeline.enable_lora()


def test_the_papers_generator_is_sixty_steps_of_dpm():
    assert privkit.load_backends(preset="paper").name(GENERATOR[0]) == "multi-controlnet"
    pipeline = pipeline_of("multi-controlnet")
    assert type(pipeline.scheduler).__name__ == "DPMSolverMultistepScheduler"
    assert len(calls_of(pipeline.unet, name="multi-controlnet", steps=None)) == 60


@pytest.mark.parametrize(("name", "guidance"), [("multi-controlnet", 7.5), (GENERATOR[1], 1.0)])
def test_ip_adapter_takes_the_raw_embedding_and_then_steps_aside(own_swap_models, name, guidance):
    adapter = load(roles.GUIDE_ADAPTER, "ip-adapter")
    one, other = np.random.default_rng(0).normal(0, 3, (2, adapter.width)).astype(np.float32)
    common = {"name": name, "guidance": guidance}
    adapted = {**common, "adapter": adapter, "bodies": [NewBody("a man", HOLE, one)]}
    plain = generate(**common)

    (passed,) = calls_of(pipeline_of(name).unet, **adapted)[0]["added_cond_kwargs"]["image_embeds"]
    expected = [[0 * one], [one]] if guidance > 1 else [[one]]
    assert passed.shape == np.shape(expected)
    assert np.allclose(passed.float(), expected, rtol=0.01)
    steered = generate(**adapted)
    assert not np.array_equal(steered, plain)
    assert not np.array_equal(
        steered, generate(**adapted | {"bodies": [NewBody("a man", HOLE, other)]})
    )
    assert np.array_equal(generate(**common), plain)

    left = HOLE & (np.arange(64) < 32)
    pairs = [
        [NewBody("a man", first, one), NewBody("a man", HOLE & ~first, other)]
        for first in (left, HOLE & ~left)
    ]
    assert not np.array_equal(*(generate(**adapted | {"bodies": pair}) for pair in pairs))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_the_generator_runs_in_16_bits(swap_models, dtype):
    """On the CPU, which is as near to a GPU's path as these tests come."""
    chosen = registry().backends[GENERATOR[1]]
    folders = {model.name: swap_models / model.name for model in chosen.models}
    setup = SimpleNamespace(folders=folders, device=torch.device("cpu"), fast_dtype=dtype)
    halved, adapter = chosen.load(setup), load(roles.GUIDE_ADAPTER, "ip-adapter")
    bodies = [NewBody("a man", HOLE, np.ones(adapter.width, np.float32))] * 2
    painted = halved.generate(replace(ORDER, adapter=adapter, bodies=bodies), lambda done: None)
    assert {weight.dtype for weight in halved._diffusion.pipeline.unet.parameters()} == {dtype}
    assert painted.shape == ORDER.scene.shape
    assert painted.std() > 5


def test_only_one_large_model_is_on_a_gpu_at_a_time():
    class Large:
        def to(self, device):
            self.place = torch.device(device).type

    first, second = Large(), Large()
    for resident, waiting in ((first, None), (second, first), (first, second)):
        residency.move_in(resident, torch.device("cuda"))
        assert resident.place == "cuda"
        assert waiting is None or waiting.place == "cpu"


def test_skeletons_are_the_groups_own_and_have_face_points_only_when_asked(monkeypatch):
    finder = load(roles.POSE_FINDER, "openpose")
    library, inside = finder._library, np.zeros((200, 200), bool)
    inside[:, :100] = True

    def pose(x, eyes):
        joints = {0: (x, 0.2), 1: (x, 0.5), 8: (x, 0.9), 14: (x - eyes, 0.15), 15: (x + eyes, 0.15)}
        points = [library.Keypoint(*joints[i]) if i in joints else None for i in range(18)]
        chin = [library.Keypoint(x + 0.1, 0.3)]
        return library.PoseResult(library.BodyResult(points, 1, 5), None, None, chin)

    def draw(eyes, face_points):
        poses = [pose(0.25, eyes), pose(0.75, eyes)]
        monkeypatch.setattr(finder._detector, "detect_poses", lambda pixels, **_: poses)
        return finder.draw_poses(noise(200, 200), inside, face_points=face_points)

    assert draw(0.04, False)[inside].any()
    assert not draw(0.04, False)[~inside].any()
    assert np.array_equal(draw(0.04, False), draw(0.06, False))
    assert not np.array_equal(draw(0.04, True), draw(0.06, True))
    assert [(draw(0.04, asked) == 255).all(axis=2).any() for asked in (False, True)] == [0, 1]


def test_the_published_pidinet_draws_an_outline_or_every_edge(monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", str(published("table5_pidinet.pth").parent))
    grey, edges = read(SAMPLE)[..., 1:2].repeat(3, 2), {}
    for inner in (False, True):
        spy = Spy(people=[ellipse(100, 50, 360, 430)])
        spy.side = 192
        use, options = {"edge-finder": "pidinet"}, {"inner_edges": inner}
        swap(grey, spy, generates=True, use=use, options=options)
        (order,) = spy.orders
        edges[inner] = order.edges[..., 0] > 100
    depth = cv2.distanceTransform(order.bodies[0].place.view(np.uint8), cv2.DIST_L2, 0)
    assert edges[False][(depth > 4) & (depth < 10)].mean() > 0.2
    assert edges[False][depth > 14].sum() == 0
    assert edges[True][depth > 14].mean() > 0.03


def test_the_annotators_import_beside_a_current_mediapipe():
    current = ModuleType("mediapipe")
    import_annotator("pidi")
    with patch.dict(sys.modules, mediapipe=current):
        for name in [name for name in sys.modules if name.startswith("controlnet_aux")]:
            del sys.modules[name]
        assert import_annotator("pidi").PidiNetDetector
        assert sys.modules["mediapipe"] is current


def test_lcm_takes_more_steps_than_its_usual_grid_has():
    assert len(calls_of(pipeline_of().unet, steps=51)) == 51
