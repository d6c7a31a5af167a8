"""OpenPose's skeletons and face points, through controlnet-aux."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import torch

from privkit import Pixels
from privkit_swap.backends.annotators import import_annotator, read_tensors
from privkit_swap.backends.loading import reading
from privkit_swap.roles import Area

_NOSE, _NECK, _FIRST_OF_EYES_AND_EARS = 0, 1, 14
# Of the distance from neck to nose: about the width of an eye.
_HEAD_GRID = 1 / 6


class OpenPose:
    """The network for hands is left out, as in the paper."""

    def __init__(self, body: Path, face: Path, device: torch.device) -> None:
        self._library = import_annotator("open_pose")
        self._detector = self._library.OpenposeDetector(
            body_estimation=_load(self._library.Body, body, "OpenPose's body model").to(device),
            face_estimation=_load(self._library.Face, face, "OpenPose's face model").to(device),
        )

    def draw_poses(self, pixels: Pixels, inside: Area, *, face_points: bool) -> Pixels:
        found = self._detector.detect_poses(pixels, include_face=face_points)
        poses = [pose for pose in found if _is_inside(pose.body.keypoints, inside)]
        if not face_points:
            poses = [_with_coarse_head(pose, *inside.shape) for pose in poses]
        drawn = self._library.draw_poses(
            poses, *inside.shape, draw_hand=False, draw_face=face_points
        )
        return np.asarray(drawn, np.uint8)


def _load(architecture: Any, weights: Path, expected: str) -> Any:
    with reading(weights, expected):
        # The class opens the file itself, so only one that has proved harmless gets that far.
        read_tensors(weights, expected)
        return architecture(str(weights))


def _is_inside(joints: list[Any], inside: Area) -> bool:
    height, width = inside.shape
    hits = [inside[int(joint.y * height), int(joint.x * width)] for joint in joints if joint]
    return 2 * sum(hits) > len(hits)


def _with_coarse_head(pose: Any, height: int, width: int) -> Any:
    """Eyes and ears go to a grid, which tells where a head looks and blurs its proportions."""
    joints = pose.body.keypoints
    nose, neck = joints[_NOSE], joints[_NECK]
    length = nose and neck and math.hypot((nose.x - neck.x) * width, (nose.y - neck.y) * height)

    def on_grid(joint: Any) -> Any:
        if not (joint and length):
            return None
        across, down = (_HEAD_GRID * length / side for side in (width, height))
        return joint._replace(
            x=nose.x + across * round((joint.x - nose.x) / across),
            y=nose.y + down * round((joint.y - nose.y) / down),
        )

    coarse = [*joints[:_FIRST_OF_EYES_AND_EARS], *map(on_grid, joints[_FIRST_OF_EYES_AND_EARS:])]
    return pose._replace(body=pose.body._replace(keypoints=coarse))
