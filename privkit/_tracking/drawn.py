"""Follows someone whose box the user gave in a few frames."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from privkit._tracking.cutting import Cutter
from privkit._tracking.piece import LONGEST_LINGER, Chain
from privkit._tracking.routes import route_of
from privkit._tracking.views import Timeline
from privkit._types.clip import Clip
from privkit._types.geometry import Box
from privkit._types.person import Sighting


def follow_boxes(clip: Clip, boxes: Mapping[int, Box]) -> dict[int, Sighting]:
    """Found in the given frames, followed between them, and assumed for a second beyond.

    Each box must lie partly inside the picture, and each frame inside the clip.
    """
    finds = {at: Sighting(box.intersection(clip.box)) for at, box in boxes.items()}
    timeline = Timeline(clip.box)
    cutter = Cutter(timeline)
    for frame, view in timeline.views(clip):
        cutter.add(frame, view, [finds[frame.index]] if frame.index in finds else None)
        if frame.index > max(finds) and view.time > timeline.times[max(finds)] + LONGEST_LINGER:
            break
    # It is one person however the flow fared, so its way is bent until it meets the next box.
    for tail, head in pairwise(cutter.pieces):
        if head.first in tail.flow:
            miss = finds[head.first].box - tail.flow[head.first]
            for step, share in enumerate(np.linspace(0, 1, head.first - tail.last + 1)[1:], 1):
                tail.flow[tail.last + step] = tail.flow[tail.last + step] + share * miss
    return route_of(Chain(cutter.pieces), timeline) | finds
