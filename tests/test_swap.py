"""The swap, through the real diffusers pipeline and loading code, on tiny random weights."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from dataclasses import dataclass, field, replace
from itertools import combinations, permutations
from pathlib import Path
from types import ModuleType, SimpleNamespace
from unittest.mock import patch

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from safetensors.torch import save_file

import privkit
from privkit import PERSON_FINDER, Box, Manifold, Mask, ModelError, PrivkitError, Sighting, Status
from privkit._plugins.registry import registry
from privkit.testing import USE_FAKES, check_protector, draw_face, draw_people, installed
from privkit_swap import likeness, roles
from privkit_swap.backends import residency
from privkit_swap.backends.annotators import import_annotator
from privkit_swap.check import COARSE_LIMIT, COPIED_LIMIT
from privkit_swap.layout import Figure, plan_crop, touching
from privkit_swap.protector import Swap
from privkit_swap.roles import NewBody, Order
from tests import tiny_swap
from tests.helpers import SAMPLE, TWO_PEOPLE, backend, files, read, whole

SCENE = draw_people(TWO_PEOPLE)
USERS_MODELS = Path(os.environ.get("PRIVKIT_MODELS", "")).absolute()
QUICK = {"steps": 2, "min_size": 0}
GENERATOR = (roles.BODY_GENERATOR, "multi-controlnet-lcm")


@pytest.fixture(scope="module")
def tiny_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    tiny_swap.save_generator(folder)
    tiny_swap.save_annotators(folder)
    tiny_swap.save_siglip(folder)
    tiny_swap.save_clip(folder)
    return folder


@pytest.fixture(autouse=True)
def _tiny_models(tiny_folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", str(tiny_folder))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    threads = torch.get_num_threads()
    # Models this small spend their time waiting for each other's threads.
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def own_folder(tiny_folder, tmp_path_factory, monkeypatch):
    """A copy of the models for a test to spoil."""
    folder = shutil.copytree(tiny_folder, tmp_path_factory.mktemp("own") / "models")
    monkeypatch.setenv("PRIVKIT_MODELS", str(folder))
    return folder


def load(role, name):
    use = {role.name: name}
    return privkit.load_backends(use=use, offline=True, device="cpu", accept_licence=True).get(role)


@dataclass
class Spy:
    """Annotators and a describer that pass on all that they see, or with `is_blind` nothing."""

    is_blind: bool = False
    people: list = field(default_factory=list)
    orders: list = field(default_factory=list)
    side = 64

    def find(self, pixels):
        return self.people

    def draw_poses(self, pixels, inside, *, face_points):
        return np.ones_like(pixels) if self.is_blind else pixels

    def draw_edges(self, pixels):
        return np.ones_like(pixels) if self.is_blind else pixels

    def embed_photo(self, pixels):
        return np.random.default_rng(0 if self.is_blind else pixels.sum()).normal(size=8)

    def embed_texts(self, texts):
        return np.array([np.random.default_rng(sum(t.encode())).normal(size=8) for t in texts])

    def generate(self, order, progress):
        self.orders.append(order)
        return np.full_like(order.scene, (0, 255, 0))


ANNOTATING = (roles.POSE_FINDER, roles.EDGE_FINDER, roles.BODY_DESCRIBER)


class NoFace(privkit.FrameProtector):
    """Stands in for `face`, so that the swap's own pixels can be compared."""

    name = "face"
    stage = privkit.Stage.FACE
    promise = ("body-replaced",)

    def protect_frame(self, pixels, people, task):
        return pixels


def swap(pixels, spy=None, *, generates=False, options=None, use=None, protector=Swap, **settings):
    """With the spy's annotators, and its people if it has any. The generator is the tiny one."""
    spy = spy or Spy()
    filled = [*ANNOTATING, *[PERSON_FINDER] * bool(spy.people), *[GENERATOR[0]] * generates]
    with (
        installed(backend("spy", spy, *filled)),
        patch.dict(registry().protectors, face=NoFace, swap=protector),
    ):
        return privkit.protect_array(
            pixels,
            use={**USE_FAKES, **{role.name: "spy" for role in filled}, **(use or {})},
            options={"swap": {**QUICK, **(options or {})}},
            **{"others": "swap", "seed": 1, "offline": True, "audit": False, **settings},
            device="cpu",
            accept_licence=True,
        )


def ellipse(*corners):
    box = Box(*corners)
    rows, columns = np.mgrid[-1 : 1 : box.height * 1j, -1 : 1 : box.width * 1j]
    return Sighting(box, mask=Mask(box, rows**2 + columns**2 <= 1.1))


def noise(height, width, seed=0):
    """Grey, so that the fake models find neither people nor faces in it."""
    return np.random.default_rng(seed).integers(0, 256, (height, width, 1), np.uint8).repeat(3, 2)


def inverted(pixels, people):
    inside = privkit.union_within((seen.region for seen in people), whole(pixels))
    return np.where(inside[..., None], 255 - pixels, pixels)


def same_orders(one, other, parts=("scene", "hole", "pose", "edges")):
    return all(np.array_equal(getattr(one, part), getattr(other, part)) for part in parts)


HOLE = Mask.filled(Box(16, 8, 48, 56)).within(Box(0, 0, 64, 64))
ORDER = Order(
    scene=SCENE[:64, :64] * ~HOLE[..., None],
    hole=HOLE,
    pose=noise(64, 64, 1),
    edges=noise(64, 64, 2),
    bodies=[NewBody("a man", HOLE)],
    seed=0,
    steps=2,
)


def generate(name=GENERATOR[1], **changes):
    return load(GENERATOR[0], name).generate(replace(ORDER, **changes), lambda fraction: None)


def calls_of(module, **changes):
    calls = []
    with module.register_forward_pre_hook(
        lambda module, args, named: calls.append(named), with_kwargs=True
    ):
        generate(**changes)
    return calls


def pipeline_of(name=GENERATOR[1]):
    return load(GENERATOR[0], name)._diffusion.pipeline


# The generator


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


def test_each_control_reaches_its_own_controlnet(tiny_folder):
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
def test_ip_adapter_takes_the_raw_embedding_and_then_steps_aside(own_folder, name, guidance):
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
def test_the_generator_runs_in_16_bits(tiny_folder, dtype):
    """On the CPU, which is as near to a GPU's path as these tests come."""
    chosen = registry().backends[GENERATOR[1]]
    folders = {model.name: tiny_folder / model.name for model in chosen.models}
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


# What reaches it, and what comes back


@settings(max_examples=6)
@given(seed=st.integers(0, 2**32), width=st.sampled_from([45, 130, 600]), count=st.integers(1, 3))
def test_peoples_pixels_reach_the_output_only_through_the_controls(seed, width, count):
    """Crops are enlarged or shrunk. Of several people, the first is kept."""
    rng, people = np.random.default_rng(seed), []
    for left in sorted(rng.choice(width // 2, count, replace=False).tolist()):
        box = Box(left, 5, left + width // 3, int(rng.integers(10, 35)))
        people.append(Sighting(box, mask=Mask(box, rng.random((box.height, box.width)) < 0.8)))
    first = noise(40, width, seed)
    choices = {1: "keep"} if count > 1 else {}
    one, other = (
        swap(pixels, Spy(True, people), people=choices)[0]
        for pixels in (first, inverted(first, people))
    )
    masks = [seen.region.within(whole(first)) for seen in people]
    kept = masks[0] & ~np.any(masks[1:], axis=0) if count > 1 else np.zeros_like(masks[0])
    assert np.array_equal(one[~kept], other[~kept])
    assert np.array_equal(one[kept], first[kept])
    assert (one != first).any(axis=2)[masks[-1]].mean() > 0.99


def test_the_controls_do_carry_the_persons_own_pixels():
    people, scene = [ellipse(20, 10, 60, 90)], noise(100, 80)
    one, other = (swap(each, Spy(people=people))[0] for each in (scene, inverted(scene, people)))
    assert not np.array_equal(one, other)


@pytest.mark.parametrize("choice", ["keep", "swap", "face"])
@pytest.mark.parametrize("inner_edges", [False, True])
def test_a_neighbour_reaches_neither_the_controls_nor_the_guide(choice, inner_edges):
    """One who is not swapped may even overlap."""
    left = 72 if choice == "swap" else 50
    people, scene = [ellipse(20, 10, 55, 90), ellipse(left, 10, 110, 90)], noise(100, 120)
    orders = []
    for pixels in (scene, inverted(scene, people[1:])):
        spy = Spy(people=people)
        swap(pixels, spy, generates=True, people={2: choice}, options={"inner_edges": inner_edges})
        orders.append(spy.orders[0])
    assert [len(order.bodies) for order in orders] == [1, 1]
    assert same_orders(*orders)
    assert orders[0].bodies[0].description == orders[1].bodies[0].description


def test_by_default_the_edges_know_only_the_outline():
    people, scene = [ellipse(20, 10, 80, 90)], noise(100, 100)

    def orders(**settings):
        for pixels in (scene, inverted(scene, people)):
            spy = Spy(people=people)
            swap(pixels, spy, generates=True, **settings)
            yield spy.orders[0]

    one, other = orders()
    assert same_orders(one, other, ["scene", "edges"])
    assert one.edges.any()
    assert not one.edges[24:40, 28:36].any()
    one, other = orders(preset="paper")
    assert same_orders(one, other, ["scene"])
    assert not same_orders(one, other, ["edges"])


def test_a_box_that_stands_in_for_a_mask_gives_no_outline():
    box = Box(30, 20, 70, 80)
    spy = Spy(is_blind=True, people=[Sighting(box, mask=Mask.filled(box))])
    swap(noise(100, 100), spy, generates=True)
    (order,) = spy.orders
    assert np.array_equal(order.edges[..., 0] == 0, order.hole)


def test_the_profile_of_a_face_is_left_out_of_the_outline():
    bare = draw_people([(30, 10, 90, 110)], width=120)
    spies = [Spy(is_blind=True), Spy(is_blind=True)]
    for spy, scene in zip(spies, (bare, draw_face(bare, (48, 14, 72, 40), 0)), strict=True):
        swap(scene, spy, generates=True)
    without, with_face = (spy.orders[0].edges[..., 0] > 0 for spy in spies)
    assert without[: len(without) // 3].sum() > with_face[: len(without) // 3].sum()
    assert np.array_equal(without[len(without) // 2 :], with_face[len(without) // 2 :])


@settings(max_examples=15)
@given(
    corners=st.lists(st.tuples(st.integers(0, 170), st.integers(0, 70)), min_size=1, max_size=4),
    size=st.integers(4, 90),
    margin=st.sampled_from([0, 0.03, 0.2]),
)
def test_every_pixel_of_a_person_is_replaced_and_none_beyond_the_masks(corners, size, margin):
    scene = noise(80, 180)
    people = [ellipse(x, y, min(180, x + size // 2 + 3), min(80, y + size)) for x, y in {*corners}]
    output, _ = swap(scene, Spy(people=people), generates=True, options={"margin": margin})
    figures = [Figure.of(seen, margin, whole(scene)) for seen in people]
    bodies = privkit.union_within((figure.body for figure in figures), whole(scene))
    masks = privkit.union_within((figure.reach for figure in figures), whole(scene))
    assert (output[bodies] == (0, 255, 0)).all()
    assert np.array_equal(output[~masks], scene[~masks])


def test_pixels_outside_the_masks_are_identical_after_the_pipeline():
    people, scene = [ellipse(40, 20, 80, 100)], noise(120, 160)
    changed = (swap(scene, Spy(people=people))[0] != scene).any(axis=2)
    near = people[0].region.widened(8, whole(scene)).within(whole(scene))
    assert not changed[~near].any()
    assert changed[people[0].region.widened(5, whole(scene)).within(whole(scene))].mean() > 0.99


def test_someone_who_chose_a_face_method_keeps_their_body():
    people, scene = [ellipse(20, 10, 55, 90), ellipse(56, 10, 90, 90)], noise(100, 120)
    output, _ = swap(scene, Spy(people=people), generates=True, people={2: "face"})
    theirs = people[1].region.within(whole(scene))
    assert np.array_equal(output[theirs], scene[theirs])


def test_overlapping_people_are_generated_together_and_any_order_gives_the_same_bytes():
    people = [ellipse(10, 10, 45, 90), ellipse(35, 15, 70, 95), ellipse(120, 10, 150, 90)]
    scene, spy = noise(100, 160), Spy(people=people)
    swap(scene, spy, generates=True)
    assert [len(order.bodies) for order in spy.orders] == [2, 1]

    def renumbered(order):
        class Renumbered(Swap):
            def protect(self, task):
                places = [task.people[index].sightings for index in order]
                task.people = task.everyone = list(map(privkit.Person, (1, 2, 3), places))
                return super().protect(task)

        return swap(scene, Spy(people=people), protector=Renumbered, options={"steps": 1})[0]

    assert len({renumbered(order).tobytes() for order in permutations(range(3))}) == 1


def test_a_person_keeps_one_guide_and_seed_through_a_clip():
    frames = [draw_people([(10 + 4 * step, 20, 50 + 4 * step, 110 + step)]) for step in range(3)]
    spy = Spy()
    output, _ = swap(np.stack([*frames, draw_people([])]), spy, generates=True)
    assert len(spy.orders) == 3
    assert len({(order.seed, order.bodies[0].description) for order in spy.orders}) == 1
    assert np.array_equal(output[3], draw_people([]))


def test_someone_too_small_is_redacted_and_the_others_go_on_to_face():
    scene, spy = draw_people([(10, 10, 50, 110), (100, 40, 120, 80)]), Spy()
    _, result = swap(scene, spy, generates=True, options={"min_size": 64}, audit=True)
    assert (result.status, len(spy.orders)) == (Status.PUBLISHED, 1)
    large, small = (" ".join(person.notes) for person in result.people)
    assert "from swap to face" in large
    assert "from swap to redact: under 64 pixels" in small


def test_a_pose_that_is_not_found_is_reported():
    _, result = swap(SCENE[:, :70], generates=True, use={"pose-finder": "openpose"})
    assert any("No pose was found for person 1" in notice for notice in result.notices)


# Layout


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(0, 60), st.integers(3, 25)), max_size=7))
def test_groups_hold_everyone_once_and_share_no_pixel(circles):
    masks = [ellipse(x, y, x + size, y + size).region for x, y, size in circles]
    groups = touching(masks)
    assert sorted(index for group in groups for index in group) == list(range(len(masks)))
    areas = [privkit.union_within((masks[i] for i in g), Box(0, 0, 90, 90)) for g in groups]
    assert not any((one & other).any() for one, other in combinations(areas, 2))
    assert all(cv2.connectedComponents(area.view(np.uint8))[0] == 2 for area in areas)


@settings(max_examples=200)
@given(st.lists(st.integers(0, 3000), min_size=6, max_size=6))
def test_a_crop_holds_its_subject_at_about_the_models_size(numbers):
    from diffusers.image_processor import IPAdapterMaskProcessor

    (left, right, width), (top, bottom, height) = sorted(numbers[:3]), sorted(numbers[3:])
    subject, bounds = Box(left, top, right + 1, bottom + 1), Box(0, 0, width + 1, height + 1)
    window, (across, down) = plan_crop(subject, bounds, 512)
    assert window.union(subject) == window == window.intersection(bounds)
    assert across % 64 == down % 64 == 0
    assert 512 <= max(across, down) <= 768
    assert across * down <= 1.15 * 512**2
    if window.width < bounds.width and window.height < bounds.height and window.area > 64**2:
        assert across / down == pytest.approx(window.width / window.height, rel=0.03)
    # diffusers guesses the shape of a mask's grid from the count of its cells.
    half = torch.zeros(1, down // 8, across // 8)
    half[:, :, : across // 16] = 1
    for grid in (half[0], half[0, ::2, ::2], half[0, ::4, ::4]):
        guessed = IPAdapterMaskProcessor.downsample(half, 1, grid.numel(), 1)
        assert np.array_equal(guessed.reshape(grid.shape) > 0.5, grid > 0.5)


# The annotators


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


def published(name):
    if not (USERS_MODELS / name).exists():
        pytest.skip(f"needs PRIVKIT_MODELS to name a folder that holds {name}")
    return USERS_MODELS / name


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


# The promise


def test_the_contract():
    with installed(backend("spy", Spy(), *ANNOTATING)):
        use = {role.name: "spy" for role in ANNOTATING}
        check_protector(Swap, options={**QUICK, "steps": 1}, use=use)


def test_the_face_of_a_generated_body_is_replaced_in_turn(data, tmp_path, monkeypatch):
    """With the real YuNet and `face`. The generator paints a photo of a synthetic face."""
    models = tmp_path / "models"
    (models / "synthetic-faces").mkdir(parents=True)
    shutil.copy(published("face_detection_yunet_2023mar.onnx"), models)
    for face in sorted((data / "synthetic-faces").glob("*.jpg"))[1:70]:
        shutil.copy(face, models / "synthetic-faces")
    monkeypatch.setenv("PRIVKIT_MODELS", str(models))
    portrait = read(SAMPLE)[:256, 96:352]
    painted = read(data / "synthetic-faces/sfhq_001.jpg")

    spy = Spy(people=[Sighting(whole(portrait), mask=Mask.filled(whole(portrait)))])
    spy.side, spy.sweep, spy.generate = 256, spy.find, lambda order, progress: painted
    filled = [*ANNOTATING, PERSON_FINDER, roles.BODY_GENERATOR]
    with installed(backend("spy", spy, *filled)):
        output, result = privkit.protect_array(
            portrait,
            others="swap",
            use={role.name: "spy" for role in filled} | {"body-embedder": "fake"},
            seed=1,
            offline=True,
        )
    assert result.status == Status.PUBLISHED, result.verdict
    assert {"body-replaced", "face-replaced"} <= {check.check for check in result.checks}
    changed = (output != painted).any(axis=2)
    assert changed[110:190, 100:156].mean() > 0.95
    assert not changed[:20].any()


def test_a_generator_that_paints_the_person_again_is_withheld_after_other_guides():
    class Copier(Spy):
        def generate(self, order, progress):
            self.orders.append(order)
            return order.pose

    spy = Copier()
    output, result = swap(SCENE[:, :70], spy, generates=True, audit=True)
    assert (output, result.status) == (None, Status.WITHHELD)
    assert len({order.bodies[0].description for order in spy.orders}) == Swap.attempts


def fails(original, saved, region, *, in_any_colour=True):
    copied = likeness.copied_share(original, saved, region, in_any_colour=in_any_colour)
    return copied > COPIED_LIMIT or likeness.coarse_likeness(original, saved, region) > COARSE_LIMIT


def test_the_check_passes_a_new_look_on_the_old_edges_and_fails_what_is_left_of_the_old():
    original, region = read(SAMPLE), ellipse(60, 20, 400, 500).region
    other = np.ascontiguousarray(original[::-1, ::-1])
    face_left = other.copy()
    face_left[privkit.SAMPLE_FACE.box.slices] = original[privkit.SAMPLE_FACE.box.slices]
    blurred = cv2.GaussianBlur(original, (0, 0), 8)
    for in_any_colour in (True, False):
        assert not fails(original, other, region, in_any_colour=in_any_colour)
        for leak in (original, face_left, blurred):
            assert fails(original, leak, region, in_any_colour=in_any_colour)
    recoloured = (original // 2 + 64) * np.array([0, 1, 1], np.uint8)
    assert fails(original, recoloured, region)
    assert not fails(original, recoloured, region, in_any_colour=False)


@given(st.integers(1, 60), st.integers(1, 60), st.integers(0, 255), st.booleans())
def test_an_unchanged_person_fails_however_small_or_plain(width, height, level, is_plain):
    scene = np.full((60, 60, 3), level, np.uint8) if is_plain else noise(60, 60, level)
    assert fails(scene, scene, Mask.filled(Box(0, 0, width, height)), in_any_colour=False)


def test_other_pedestrians_with_the_closest_outlines_nearly_all_pass(data):
    from benchmarks.common import labelled_people

    photos = sorted((data / "people/pennfudan").glob("*.jpg"))[::5]
    people = [(read(p)[b.slices], mask[b.slices]) for p in photos for b, mask in labelled_people(p)]
    refused = []
    for own, outline in people:
        size = outline.shape[::-1]
        others = [
            (cv2.resize(pixels, size), cv2.resize(mask.astype(np.uint8), size) > 0)
            for pixels, mask in people
            if pixels is not own
        ]
        closest, _ = min(others, key=lambda other: (other[1] ^ outline).sum())
        refused.append(fails(own, closest, Mask(whole(own), outline)))
    assert sum(refused) <= 0.05 * len(refused)
    assert len(refused) > 20


# The command, and bad input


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


def test_without_the_weights_it_names_them_all_and_points_to_redact(run, own_folder):
    absent = ["controlnet-softedge", "lcm-lora", "siglip-base"]
    for name in absent:
        shutil.rmtree(own_folder / name)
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
        patch("privkit_swap.catalogue.find_spec", return_value=None),
        patch("privkit._models.store.Store.fetch") as fetch,
    ):
        assert_refused(run(), "controlnet-aux, peft", "extra 'paper'", "privkit body redact")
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
def test_weights_of_the_wrong_kind_are_named(own_folder, name):
    loaded, spoil = WRONG_WEIGHTS[name]
    spoil(own_folder / name)
    with pytest.raises(ModelError, match=rf"{name.split('/')[0]}\S* does not hold .*Replace"):
        load(*loaded)
    assert not Path("sprung").exists()


def test_an_adapter_for_another_model_is_refused_and_leaves_the_generator_whole(own_folder):
    plain = generate()
    tiny_swap.save_ip_adapter(own_folder, pipeline_of().unet, text=12)
    adapter = load(roles.GUIDE_ADAPTER, "ip-adapter")
    with pytest.raises(ModelError, match="does not hold the plain IP-Adapter"):
        generate(adapter=adapter, bodies=[NewBody("a man", HOLE, np.ones(adapter.width))])
    assert np.array_equal(generate(), plain)


def test_a_tripped_safety_checker_leaves_no_output(run, own_folder):
    tiny_swap.save_safety_checker(own_folder, threshold=-2.0)
    assert_refused(run("--keep-failed"), "safety checker flagged", "privkit body redact")


def test_a_generator_that_returns_another_size_is_an_error():
    spy = Spy()
    spy.generate = lambda order, progress: order.scene[1:]
    with pytest.raises(PrivkitError, match="the generator gave"):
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
