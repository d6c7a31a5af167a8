"""The whole stand-in, in each style."""

from collections.abc import Callable, Iterator

import numpy as np

from privkit_avatar.figure import clothes, hands, head
from privkit_avatar.figure.lofts import Loft, ellipsoid, rod
from privkit_avatar.figure.looks import Look
from privkit_avatar.motion import rig

# In pixels for each metre. Below it, fingers and features would be under a pixel wide.
_DETAILED_FROM = 90
_BONE = (240, 240, 236)


def figure(pose: rig.Pose, look: Look) -> Iterator[Loft]:
    middle, collar = pose.joints[rig.EARS].mean(axis=0), (rig.TRUNK + 0.02) * pose.chest[1]
    yield from clothes.clothes(pose, look)
    yield rod(np.array([collar, middle - 0.03 * pose.head[1]]), 0.047, 0.92 * look.skin)
    parts = [*head.head(look), *head.features(pose.expression, look.hair)]
    yield from (part.placed(pose.head, middle) for part in parts)
    for wrist, gesture in zip(pose.joints[rig.WRISTS], pose.gestures, strict=True):
        yield from hands.hand(wrist, gesture, look.skin, is_small=pose.size < _DETAILED_FROM)


def skeleton(pose: rig.Pose, look: Look) -> Iterator[Loft]:
    joints, middles = pose.joints, pose.joints.mean(axis=1)
    thickness = max(0.013, 1 / pose.size)
    bones = [joints[rig.SHOULDERS], joints[rig.HIPS]]
    bones += [middles[[rig.EARS, rig.SHOULDERS]], middles[[rig.SHOULDERS, rig.HIPS]]]
    for start in (rig.SHOULDERS, rig.ELBOWS, rig.HIPS, rig.KNEES, rig.ANKLES):
        bones += list(joints[start : start + 2].swapaxes(0, 1))
    yield from (rod(bone, thickness, look.top) for bone in bones)
    for joint in joints[rig.SHOULDERS : rig.TOES].reshape(-1, 3):
        yield ellipsoid(joint, 1.5 * thickness, _BONE)
    parts = [head.skull(_BONE), *head.features(pose.expression, look.hair)]
    yield from (part.placed(pose.head, middles[rig.EARS]) for part in parts)
    for wrist, gesture in zip(joints[rig.WRISTS], pose.gestures, strict=True):
        for digit in hands.digits(wrist, gesture):
            yield rod(np.vstack([wrist, digit]), thickness / 3, look.top)
            yield from (ellipsoid(joint, thickness / 2, _BONE, rings=5) for joint in digit)


STYLES: dict[str, Callable[[rig.Pose, Look], Iterator[Loft]]] = {
    "figure": figure,
    "skeleton": skeleton,
    "silhouette": figure,
}
