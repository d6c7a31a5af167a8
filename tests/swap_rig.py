"""What the tests of the swap share. They run the real pipeline on tiny random weights."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest

import privkit
from privkit import PERSON_FINDER, Box, Mask, Sighting
from privkit._plugins.registry import registry
from privkit.testing import USE_FAKES, draw_people, installed
from privkit_swap import roles
from privkit_swap.protector import Swap
from privkit_swap.roles import NewBody, Order
from tests.helpers import TWO_PEOPLE, backend, whole

SCENE = draw_people(TWO_PEOPLE)
USERS_MODELS = Path(os.environ.get("PRIVKIT_MODELS", "")).absolute()
QUICK = {"steps": 2, "min_size": 0}
GENERATOR = (roles.BODY_GENERATOR, "multi-controlnet-lcm")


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


def published(name):
    if not (USERS_MODELS / name).exists():
        pytest.skip(f"needs PRIVKIT_MODELS to name a folder that holds {name}")
    return USERS_MODELS / name
