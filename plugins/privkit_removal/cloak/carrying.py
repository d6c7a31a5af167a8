"""Taking one frame's noise along to the next."""

from dataclasses import replace

import cv2
import numpy as np
import torch

from privkit_removal.cloak.problem import Problem, Solution

# Flow is found at this size, whatever the frame's shape.
_FLOW_SIZE = (256, 256)
# The mean difference that remains after following the motion, from which there was a cut.
_CUT_LEVELS = 16


def carried_over(solution: Solution, solved: Problem, new: Problem) -> Solution | None:
    """The noise, moved as the picture moved. None after a cut."""
    before, now = (
        cv2.resize(
            cv2.cvtColor(each.pixels, cv2.COLOR_RGB2GRAY), _FLOW_SIZE, interpolation=cv2.INTER_AREA
        )
        for each in (solved, new)
    )
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    back = finder.calc(now, before, np.zeros((*now.shape, 2), np.float32))
    if cv2.absdiff(_moved(before, back), now).mean() > _CUT_LEVELS:
        return None
    noise = _moved(solution.noise[0].permute(1, 2, 0).contiguous().numpy(), back)
    return replace(solution, noise=torch.from_numpy(noise).permute(2, 0, 1)[None] * new.changeable)


def _moved(picture: np.ndarray, back: np.ndarray) -> np.ndarray:
    """By whole pixels, since interpolating at every frame would wear the noise away."""
    size = picture.shape[1::-1]
    steps = cv2.resize(back, size) * np.divide(size, _FLOW_SIZE)
    sources = (np.dstack(np.meshgrid(*map(np.arange, size))) + steps).astype(np.float32)
    return cv2.remap(
        picture, sources[..., 0], sources[..., 1], cv2.INTER_NEAREST, borderMode=cv2.BORDER_REFLECT
    )
