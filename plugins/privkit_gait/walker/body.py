"""A walker in motion, as ellipsoids joined in pairs. Axes: forward, up, sideways."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from privkit_gait.walker.traits import Scene, Traits

Array: TypeAlias = NDArray[np.float64]


class Blob(NamedTuple):
    centre: Array
    """One position for each frame."""
    radii: Array


Limb: TypeAlias = tuple[Blob, Blob]
"""The convex hull of two blobs."""


def limbs(traits: Traits, scene: Scene, times: Array) -> list[Limb]:
    """The hips are at the origin, since alignment takes away any rise and fall."""
    phase = 2 * np.pi * (scene.phase + times / traits["cycle"])
    spine = _Spine(traits, phase, scene.vigour)
    parts = [*_trunk(traits, scene, spine), *_head(traits, spine), *_worn_bag(scene, spine)]
    for side in (-1, 1):
        own_phase = phase + np.pi * (side > 0)
        parts += [
            *_leg(traits, scene, own_phase, side),
            *_arm(traits, scene, spine, own_phase, side),
        ]
    return parts


def _xyz(forward: ArrayLike, up: ArrayLike, sideways: ArrayLike = 0) -> Array:
    return np.stack(np.broadcast_arrays(forward, up, sideways), axis=-1).astype(float)


def _blob(centre: Array, *radii: float) -> Blob:
    return Blob(centre, np.resize(radii, 3))


def _hanging(length: float, degrees: ArrayLike, outward: float = 0) -> Array:
    angle = np.radians(degrees)
    return length * _xyz(np.sin(angle), -np.cos(angle), outward)


def _bump(phase: Array, at: float, sharpness: float) -> Array:
    """A peak at a share of the cycle, counted from the heel strike."""
    return np.asarray(np.exp(sharpness * (np.cos(phase - 2 * np.pi * at) - 1)))


class _Spine:
    def __init__(self, traits: Traits, phase: Array, vigour: Array | float) -> None:
        self.length = 0.96 - traits["leg_length"] - 2 * traits["head_height"]
        self.length -= traits["neck_length"]
        lean = np.radians(traits["lean"] + 0.7 * vigour * np.cos(2 * phase))
        sway = np.radians(traits["side_lean"] + traits["sway"] * vigour * np.sin(phase))
        self._top = self.length * _xyz(np.sin(lean), np.cos(lean), np.sin(sway))

    def at(self, share: float, forward: float = 0, up: float = 0, sideways: float = 0) -> Array:
        return np.asarray(share * self._top + (forward, up, sideways))


def _trunk(traits: Traits, scene: Scene, spine: _Spine) -> Iterator[Limb]:
    def ring(centre: Array, depth: float, height: float, width: float) -> Blob:
        girth, coat = traits["girth"], scene.coat
        return _blob(centre, depth * girth + coat, height, width * girth + coat)

    drop, flare = scene.coat_drop if scene.coat else traits["hem_drop"], traits["hem_flare"]
    hips = traits["hip_depth"], traits["hip_width"]
    rings = [
        ring(spine.at(0, up=-drop), hips[0] * flare, 0.012, hips[1] * flare),
        ring(spine.at(0.08, -traits["seat"]), hips[0], 0.06, hips[1]),
        ring(
            spine.at(0.38, traits["belly_forward"]),
            *(traits["belly_depth"], 0.07, traits["waist_width"]),
        ),
        ring(spine.at(0.7, -traits["hunch"]), traits["chest_depth"], 0.07, traits["chest_width"]),
        ring(spine.at(0.98, -0.008), traits["collar"], 0.022 + scene.coat, traits["collar"]),
    ]
    yield from pairwise(rings)


def _head(traits: Traits, spine: _Spine) -> Iterator[Limb]:
    height, depth, width = (traits[f"head_{axis}"] for axis in ("height", "depth", "width"))
    middle = spine.at(
        1, traits["head_forward"], traits["neck_length"] + height, traits["head_tilt"]
    )
    skull = _blob(middle + _xyz(0, 0.15 * height), depth, 0.85 * height, width)
    yield _blob(spine.at(1, -0.005), traits["neck"]), _blob(middle, traits["neck"])
    yield skull, _blob(middle + _xyz(traits["jaw"], -0.6 * height), 0.028)
    yield skull, _blob(middle + _xyz(depth - 0.022 + traits["fringe"], 0.55 * height), 0.022)
    hair = _xyz(0.03 - depth - traits["hair_back"], -max(traits["hair_length"], -0.02))
    yield skull, _blob(middle + hair, 0.03, 0.03, 0.9 * width)


def _leg(traits: Traits, scene: Scene, phase: Array, side: int) -> Iterator[Limb]:
    effort = 1 + side * traits["limp"]
    hip_angle = traits["hip_bend"] + effort * traits["hip_swing"] * (
        np.cos(phase + 0.1) - 0.14 * np.cos(2 * phase - 0.6)
    )
    knee_angle = 2 + traits["knee_stance"] * _bump(phase, 0.14, 5)
    knee_angle += effort * traits["knee_swing"] * _bump(phase, traits["knee_timing"], 2.4)
    pitch = traits["heel_strike"] * _bump(phase, 0.98, 8)
    pitch -= traits["toe_off"] * _bump(phase, 0.65, 3.5)
    hip_angle, knee_angle, pitch = (scene.vigour * each for each in (hip_angle, knee_angle, pitch))

    thigh = traits["leg_length"] * traits["thigh_share"]
    apart, step = 0.48 * traits["hip_width"] * traits["girth"], traits["step_width"]
    hip = _xyz(traits["twist"] * np.cos(phase), 0, side * apart)
    knee = hip + _hanging(thigh, hip_angle)
    knee[:, 2] = side * ((apart + step) / 2 + traits["knee_gap"])
    ankle = knee + _hanging(traits["leg_length"] - thigh, hip_angle - knee_angle)
    ankle[:, 2] = side * step
    along = _hanging(1, 90 + pitch, side * np.radians(traits["toe_out"]))
    sole = ankle + _hanging(0.02, pitch)

    joints = {"thigh": hip, "knee": knee, "calf": 0.65 * knee + 0.35 * ankle, "cuff": ankle}
    girth = traits["girth"] ** 0.7
    yield from pairwise(_blob(place, traits[name] * girth) for name, place in joints.items())
    toe = sole + (traits["foot_length"] - 0.012) * along + _hanging(0.006, pitch)
    yield (
        _blob(sole - 0.012 * along, traits["shoe"]),
        _blob(toe, 0.018, 0.7 * traits["shoe"], 0.024),
    )


def _arm(traits: Traits, scene: Scene, spine: _Spine, phase: Array, side: int) -> Iterator[Limb]:
    carries = scene.bag == "hand" and side == scene.bag_side
    freedom = 0.2 if carries else 1 + side * traits["arm_imbalance"]
    forward = -np.cos(phase) * scene.vigour
    upper_angle = traits["arm_carry"] + freedom * max(traits["arm_swing"], 1) * forward
    bend = max(traits["elbow_bend"], 2) + freedom * abs(traits["elbow_swing"]) * (1 + forward) / 2
    outward = side * (np.radians(traits["arm_spread"]) + 3 * scene.coat)

    width = traits["shoulder_width"] * traits["girth"] ** 0.6
    shoulder = spine.at(1, -0.006, -traits["shoulder_drop"], side * width)
    shoulder += _xyz(traits["twist"] * forward, 0)
    elbow = shoulder + _hanging(0.52 * traits["arm_length"], upper_angle, outward)
    wrist = elbow + _hanging(0.44 * traits["arm_length"], upper_angle + bend, 0.4 * outward)
    hand = wrist + _hanging(0.06, upper_angle + bend + 8)

    upper, lower = (
        traits[name] * traits["girth"] + 0.6 * scene.coat for name in ("upper_arm", "forearm")
    )
    joints = [
        _blob(spine.at(0.97), 0.03),
        _blob(shoulder, upper),
        _blob(elbow, (upper + lower) / 2),
        _blob(wrist, 0.85 * lower),
    ]
    yield from pairwise(joints)
    yield _blob(wrist, 0.017), _blob(hand, 0.018)
    if carries:
        yield _box(hand + _xyz(0, -0.09 * scene.bag_size), 0.085, 0.06, 0.03, scene.bag_size)


def _worn_bag(scene: Scene, spine: _Spine) -> Iterator[Limb]:
    if scene.bag == "back":
        yield _box(spine.at(0.52, -0.105), 0.052, 0.09, 0.08, scene.bag_size)
    if scene.bag == "shoulder":
        place = spine.at(0.1, 0.12 * (0.85 - scene.bag_size), 0, 0.125 * scene.bag_side)
        yield _box(place, 0.095, 0.055, 0.035, scene.bag_size)


def _box(centre: Array, depth: float, height: float, width: float, size: float) -> Limb:
    rise, radii = _xyz(0, height * size), (depth * size, 0.025, width * size)
    return _blob(centre + rise, *radii), _blob(centre - rise, *radii)
