"""What makes one walker differ from another, and one walk from the next."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Traits: TypeAlias = Mapping[str, float]

# Mean and spread. Lengths are shares of the stature; those of flesh are half-axes.
_SHAPE = {
    "girth": (1.02, 0.09),
    "head_height": (0.063, 0.004),
    "head_depth": (0.058, 0.004),
    "head_width": (0.050, 0.004),
    "head_forward": (0.018, 0.013),
    "jaw": (0.024, 0.007),
    "fringe": (0.0, 0.009),
    "hair_back": (0.0, 0.012),
    "hair_length": (-0.01, 0.05),
    "neck_length": (0.032, 0.009),
    "neck": (0.032, 0.004),
    "collar": (0.046, 0.009),
    "shoulder_width": (0.094, 0.009),
    "shoulder_drop": (0.046, 0.011),
    "hunch": (0.0, 0.011),
    "chest_depth": (0.072, 0.008),
    "chest_width": (0.094, 0.008),
    "belly_depth": (0.070, 0.009),
    "belly_forward": (0.006, 0.009),
    "waist_width": (0.088, 0.009),
    "hip_depth": (0.072, 0.007),
    "hip_width": (0.098, 0.007),
    "seat": (0.008, 0.008),
    "hem_drop": (0.0, 0.035),
    "hem_flare": (1.0, 0.09),
    "leg_length": (0.465, 0.02),
    "thigh_share": (0.5, 0.02),
    "thigh": (0.053, 0.005),
    "knee": (0.039, 0.004),
    "calf": (0.039, 0.004),
    "cuff": (0.031, 0.006),
    "foot_length": (0.105, 0.010),
    "shoe": (0.022, 0.003),
    "arm_length": (0.335, 0.018),
    "upper_arm": (0.032, 0.004),
    "forearm": (0.025, 0.004),
}
# Angles in degrees; a cycle is two steps, in frames at 25 a second.
_MOTION = {
    "cycle": (26.5, 2.2),
    "hip_swing": (20.0, 2.6),
    "hip_bend": (7.0, 3.0),
    "knee_stance": (13.0, 5.0),
    "knee_swing": (56.0, 6.0),
    "knee_timing": (0.73, 0.015),
    "heel_strike": (20.0, 6.0),
    "toe_off": (58.0, 10.0),
    "toe_out": (8.0, 7.0),
    "step_width": (0.027, 0.012),
    "knee_gap": (0.0, 0.007),
    "limp": (0.0, 0.04),
    "arm_swing": (15.0, 6.5),
    "arm_imbalance": (0.0, 0.22),
    "arm_carry": (-3.0, 4.0),
    "arm_spread": (5.0, 3.0),
    "elbow_bend": (16.0, 7.0),
    "elbow_swing": (16.0, 8.0),
    "lean": (2.0, 2.6),
    "side_lean": (0.0, 1.2),
    "head_tilt": (0.0, 0.005),
    "sway": (1.3, 0.8),
    "twist": (0.012, 0.006),
}
SPREADS = _SHAPE | _MOTION


def draw_traits(rng: np.random.Generator) -> dict[str, float]:
    draws = rng.normal(size=len(SPREADS)).clip(-2.5, 2.5)
    return {
        name: float(mean + spread * draw)
        for (name, (mean, spread)), draw in zip(SPREADS.items(), draws, strict=True)
    }


def on_another_day(traits: Traits, rng: np.random.Generator) -> dict[str, float]:
    """Nobody walks or stands twice in quite the same way."""
    looseness = dict.fromkeys(_MOTION, 0.3) | {"head_forward": 0.3, "hem_drop": 0.3}
    return {
        name: traits[name] + spread * looseness.get(name, 0.1) * rng.normal()
        for name, (_, spread) in SPREADS.items()
    }


@dataclass(frozen=True)
class Scene:
    azimuth: float | NDArray[np.float64]
    """Degrees: 0 walks towards the camera, 90 to the left, 180 away and 270 to the right."""
    elevation: float = 6
    distance: float = 4
    """From the camera, in statures."""
    turn: float = 0
    """Degrees that the azimuth changes with each frame, as it does when passing a camera."""
    phase: float = 0
    coat: float = 0
    """Its thickness."""
    coat_drop: float = 0
    """How far it hangs below the hips."""
    bag: Literal["none", "back", "shoulder", "hand"] = "none"
    bag_size: float = 1
    bag_side: int = 1
    vigour: float | NDArray[np.float64] = 1
    """From 0 for standing to 1 for walking. Like `azimuth`, it may have a value for each frame."""
    faults: float = 0
    """How poor the segmentation is, from 0 to 1."""


def draw_scene(rng: np.random.Generator, azimuth: float) -> Scene:
    has_coat, has_bag = rng.random(2) < 0.25
    return Scene(
        azimuth=azimuth + rng.uniform(-7, 7),
        elevation=rng.uniform(2, 11),
        distance=rng.uniform(3, 5),
        turn=rng.normal(0, 0.35),
        phase=rng.random(),
        coat=rng.uniform(0.006, 0.026) if has_coat else 0,
        coat_drop=rng.uniform(0.02, 0.1) + 0.15 * rng.random() ** 4,
        bag=("back", "shoulder", "hand")[rng.integers(3)] if has_bag else "none",
        bag_size=rng.uniform(0.7, 1.25),
        bag_side=int(rng.choice([-1, 1])),
        faults=rng.random(),
    )
