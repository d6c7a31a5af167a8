"""All the stand-ins of a clip, frame by frame, the nearer over the further."""

from collections.abc import Mapping, Sequence

import numpy as np

from privkit import Frame, Pixels
from privkit_avatar.drawing.light import Light
from privkit_avatar.drawing.painting import paint
from privkit_avatar.figure.looks import Look
from privkit_avatar.motion.performance import Performance

# In seconds. Light that followed each frame would flicker.
_LIGHT_SETTLES = 0.7


class Scene:
    def __init__(
        self, performances: Sequence[Performance], looks: Mapping[int, Look], style: str, fps: float
    ) -> None:
        self._performances, self._looks, self._style = performances, looks, style
        self._newest_share = min(1, 1 / (_LIGHT_SETTLES * fps))
        self._lights: dict[int, Light] = {}

    def draw(self, frame: Frame) -> Pixels:
        canvas, index = frame.pixels.copy(), frame.index
        present = [each for each in self._performances if index in each.poses]
        for each in sorted(present, key=lambda each: _nearness(each, index)):
            look, light = self._looks[each.person.number], self._light(each, frame)
            paint(canvas, each.poses[index], each.hidden[index], look, light, self._style)
        return canvas

    def _light(self, performance: Performance, frame: Frame) -> Light:
        person = performance.person
        now = Light.around(person.sightings[frame.index].box, frame)
        before = np.array(self._lights.get(person.number, now))
        self._lights[person.number] = Light(*before + self._newest_share * (now - before))
        return self._lights[person.number]


def _nearness(performance: Performance, index: int) -> tuple[float, float]:
    """Where their feet would be if they stood, which is lower for someone nearer."""
    pose = performance.poses[index]
    return pose.place[1] + 0.85 * pose.size, pose.place[0]
