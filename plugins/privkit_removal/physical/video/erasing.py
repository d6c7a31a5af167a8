"""The passes over a video: follow the camera, collect plates, clean them, and fill the holes."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import takewhile

import cv2
import numpy as np
from numpy.typing import NDArray

from privkit import Box, CameraMotion, Frame, Pixels, Task, temporary_file
from privkit_removal.physical.filling import fill_for
from privkit_removal.physical.options import RemoveOptions
from privkit_removal.physical.video.aligning import Surroundings, windows_around
from privkit_removal.physical.video.background import Background
from privkit_removal.physical.video.layer import Layer
from privkit_removal.physical.video.library import Library, key_frames
from privkit_removal.physical.video.lingering import blank_likenesses
from privkit_removal.physical.video.places import Places
from privkit_removal.physical.video.plates import Plate, feather
from privkit_removal.physical.video.source import Source
from privkit_removal.physical.video.stencil import erased_share
from privkit_removal.physical.video.strays import Strays

# How far parallax can move a hole between a frame and its key frames, in soft edges.
_PARALLAX = 2


def erase(task: Task, options: RemoveOptions) -> Iterator[Frame]:
    places = Places(task.everyone, task.clip, options, task.attempt)
    camera, keys = CameraMotion(task.clip.box), key_frames(task.everyone, len(task.clip))
    for frame in _frames(task, "Following the camera"):
        camera.follow(frame.pixels, places.marked(frame.index, narrow=True))
        if options.shadow and frame.index in keys:
            places.look_for_shadows(frame)
    keys |= set(filter(camera.is_at_a_cut, range(len(task.clip))))

    with temporary_file() as file:
        library = Library(file, camera)
        for frame in _frames(task, "Collecting the background"):
            if frame.index in keys:
                library.add(frame, places)
        for frame in _frames(task, "Checking the background"):
            if frame.index in keys:
                _clean(library, frame, places, task, options)

        background = Background(
            file, camera, library, places, lambda pixels, gaps: fill_for(task, pixels, gaps, gaps)
        )

        @lru_cache(2)
        def completed(key: int) -> Plate:
            return background.completed(key, _holes_near(key, keys, camera, places, task))

        for frame in _frames(task, "Filling in"):
            if any(frame.index in person.sightings for person in task.people):
                opacity = erased_share(frame, places, task)
                sources = _between(frame.index, keys, camera, completed)
                frame = frame.with_pixels(_filled(frame, opacity, places, sources))
            yield frame


def _frames(task: Task, doing: str) -> Iterator[Frame]:
    for frame in task.clip:
        task.progress(doing, frame.index / len(task.clip))
        yield frame


def _clean(
    library: Library, frame: Frame, places: Places, task: Task, options: RemoveOptions
) -> None:
    for person in sorted(task.everyone, key=lambda each: each.number):
        if (seen := person.sightings.get(frame.index)) and seen.basis == "found":
            own = [box.grown(margin) for box, margin in places.boxes(frame.index, [person])]
            came_back = person.number in task.failed_before
            blank_likenesses(library, frame, seen, own, task.attempt, came_back=came_back)
    strays = Strays(library, frame.index)
    if options.shadow:
        places.take_shadows(frame.index, strays.shadow_of)
    library.plates[frame.index].blank(strays.marked)


def _holes_near(
    key: int, keys: set[int], camera: CameraMotion, places: Places, task: Task
) -> Iterator[Box]:
    """Where the holes of the frames that this key frame serves lie in it."""
    reach = (1 + _PARALLAX) * feather(task.clip.box)
    for side in (camera.before(key), camera.after(key)):
        for index, way in takewhile(lambda each: each[0] == key or each[0] not in keys, side):
            for box, margin in places.boxes(index, task.people):
                hole = box.grown(margin + reach)
                yield CameraMotion.footprint(np.linalg.inv(way).astype(float), hole) or hole


def _between(
    index: int, keys: set[int], camera: CameraMotion, completed: Callable[[int], Plate]
) -> list[Source]:
    """The key frame before and the one after, or the frame itself."""
    sides = [camera.before(index)] if index in keys else [camera.before(index), camera.after(index)]
    nearest = (next(each for each in side if each[0] in keys) for side in sides)
    return [Source(completed(key), way, abs(key - index)) for key, way in nearest]


def _filled(
    frame: Frame, opacity: NDArray[np.float32], places: Places, sources: list[Source]
) -> Pixels:
    """What one key frame shows fades into what the next does, so nothing flickers."""
    canvas, people = frame.pixels.copy(), places.marked(frame.index)
    for window, hole in windows_around(opacity > 0):
        surroundings = Surroundings(frame.pixels, people, window)
        layer, *later = layers = [Layer(surroundings) for _ in sources]
        for each, source in zip(layers, sources, strict=True):
            each.add(source, hole)
        for each in later:
            layer.fade_to(each, sources[0].age / (sources[0].age + sources[1].age))
        share, behind = opacity[window.slices] * hole, layer.closed(layer.empty & hole)
        canvas[window.slices] = cv2.blendLinear(behind, canvas[window.slices], share, 1 - share)
    return canvas
