"""Changes each person's walk, and draws it into the frames that they were removed from."""

from collections.abc import Iterator

import cv2
import numpy as np

from privkit import (
    Clip,
    Frame,
    Mask,
    Person,
    Pixels,
    PrivkitError,
    Progress,
    Protector,
    Task,
    run_protector,
)
from privkit_gait.footage.window import Window, colour_of, pack, unpacked
from privkit_gait.options import GaitOptions
from privkit_gait.recognition.similarity import similarity_to_source
from privkit_gait.reenact.actor import Actor
from privkit_gait.reenact.cues import cues_in_video
from privkit_gait.reenact.staging import placed
from privkit_gait.roles import AUDITOR
from privkit_gait.silhouettes.alignment import Masks, masks_of
from privkit_gait.silhouettes.figure import shows_two

_NOT_HIDDEN = "no changed walk hid whose it is"
_FEWEST_FRAMES, _FEWEST_REENACTED = 8, 3
# Video holds colour at half size, which leaves little of a smaller silhouette.
_LEAST_HEIGHT = 48
_SURE = 0.7
_TRIES = 3
# A lossy save, and whoever passes in front, move the measurement. It is doubled for each attempt.
_MARGIN = 0.04
_READ_BACK_FROM = 180


Placed = tuple[set[int], Iterator[Mask]]
"""The frames of a walk, and its body in each."""


def draw_walks(task: Task, changer: Protector) -> Iterator[Frame]:
    """`changer` is the protector that changes one person's silhouettes."""
    people = sorted(task.people, key=lambda person: person.number)
    walks = []
    for done, person in enumerate(people):
        progress = _share_of(task, done, len(people))
        if person.number in task.failed_before:
            walk: Placed | str = _NOT_HIDDEN
        elif changer.options.method == "reenact":
            walk = _reenacted(person, changer.options, task)
        else:
            walk = _reshaped(person, changer, task, progress)
        if isinstance(walk, str):
            # Where they are only assumed, the place is erased already, and may be empty.
            assumed = {at for at, seen in person.sightings.items() if seen.basis == "assumed"}
            task.hand_on(person, "redact", walk, frames=person.sightings.keys() - assumed)
            task.hand_on(person, "remove", walk, frames=assumed)
        else:
            walks.append((colour_of(person), *walk))
    for frame in task.clip:
        canvas = frame.pixels.copy()
        shown = [(next(walk), colour) for colour, frames, walk in walks if frame.index in frames]
        # Whoever stands lower in the picture is nearer.
        for body, colour in sorted(shown, key=lambda each: each[0].box.bottom):
            _draw(canvas, body, colour, frame)
        yield frame.with_pixels(canvas)


def _reenacted(person: Person, options: GaitOptions, task: Task) -> Placed | str:
    """It needs only boxes, unless measures are held. So it draws the small and the brief too."""
    seen = {at: each for at, each in person.sightings.items() if each.basis != "assumed"}
    if len(seen) < _FEWEST_REENACTED:
        return "too brief to show a walk"
    bodies = {
        at: each.region if options.hold else Mask.filled(each.box) for at, each in seen.items()
    }
    try:
        cues = cues_in_video(bodies, task.clip, options, task.backends)
    except PrivkitError:
        return "no frame shows the whole of them upright"
    seed = task.person_seeds.get(person.number)
    who = task.rng if seed is None else np.random.default_rng(seed)
    actor = Actor(cues, task.clip.fps, who, task.rng, is_clean=True)
    actor.rehearse(task.backends)
    return set(cues.frames), placed(actor, cues, options, task.clip.box)


def _reshaped(person: Person, changer: Protector, task: Task, progress: Progress) -> Placed | str:
    window = Window(person)
    if reason := _obstacle(person, window):
        return reason
    walk = _changed(window.source(), changer, task, progress)
    return (set(window.places), (body for _, body in window.placed(walk))) if walk else _NOT_HIDDEN


def _obstacle(person: Person, window: Window) -> str | None:
    sightings = person.sightings.values()
    if len(window.places) < _FEWEST_FRAMES or max(seen.score for seen in sightings) < _SURE:
        return "too brief or unclear to show a walk"
    if np.median([seen.box.height for seen in sightings]) < _LEAST_HEIGHT:
        return "too small to show a walk"
    return "two figures share the outline" if shows_two(masks_of(window.source())) else None


def _share_of(task: Task, done: int, count: int) -> Progress:
    return lambda text, fraction: task.progress(text, (done + (fraction or 0)) / count)


def _changed(source: Clip, changer: Protector, task: Task, progress: Progress) -> Clip | None:
    """One walk that fails the audit would withhold everyone's, so each is tested here."""
    auditor = task.backends.get(AUDITOR)
    if auditor.threshold is None:
        raise PrivkitError(f"'{task.backends.name(AUDITOR)}' has no threshold, which video needs.")
    for attempt in range(_TRIES):
        frames = run_protector(changer, source, task, attempt=attempt, progress=progress)
        walk = unpacked([pack(frame.pixels[..., 0] > 127) for frame in frames], source.box)
        versions = (walk, unpacked([pack(_as_read_back(frame)) for frame in walk], walk.box))
        worst = max(similarity_to_source(auditor, source, each) for each in versions)
        if worst <= auditor.threshold - _MARGIN * 2**task.attempt:
            return walk
    return None


def _as_read_back(frame: Frame) -> Masks:
    """The colour of a saved silhouette fades towards its edge."""
    return np.asarray(cv2.blur(frame.pixels[..., 0].copy(), (3, 3)) >= _READ_BACK_FROM)


def _draw(canvas: Pixels, body: Mask, colour: tuple[int, int, int], frame: Frame) -> None:
    box = body.box.intersection(frame.box)
    if not box.area:
        return
    cover = cv2.GaussianBlur(body.within(box).astype(np.float32), (3, 3), 0.6)[..., None]
    canvas[box.slices] = (cover * colour + (1 - cover) * canvas[box.slices]).round()
