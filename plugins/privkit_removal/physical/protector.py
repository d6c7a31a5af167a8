"""The protector `remove`."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from privkit import (
    BODY_EMBEDDER,
    DETECTOR,
    INPAINTER,
    Backends,
    Frame,
    Kind,
    Person,
    Protector,
    Sighting,
    Stage,
    Task,
)
from privkit_removal.physical.options import RemoveOptions

_VIDEO_CAVEAT = (
    "Reflections, long shadows, things that they moved, and anyone who was kept or not found "
    "remain visible. The fill comes from other frames or is made up, and can show where somebody "
    "went. Detectors judged only some of the frames."
)


class Remove(Protector):
    """Erase people, and fill in the background."""

    name = "remove"
    label = "Delete me from this photo"
    Options = RemoveOptions
    stage = Stage.ERASE
    leaves_nobody = True
    promise: Sequence[str] = ("nobody-there", "unlike")
    attempts = 3
    model_roles = (INPAINTER, DETECTOR, BODY_EMBEDDER)
    caveat = (
        "Reflections, long shadows, the setting, and anyone who was kept or not found remain "
        "visible. The fill is made up, and can show that somebody stood there."
    )
    options: RemoveOptions

    def prepare_for(self, kind: Kind) -> None:
        if kind == Kind.VIDEO:
            self.label = "Delete me from this video"
            # `unlike` would object to real background that shows inside a loose mask.
            self.promise, self.caveat = ("nobody-there",), _VIDEO_CAVEAT
            self.needs_masks = False

    def fetch_models(self, backends: Backends) -> None:
        # In a video, other frames usually give the background.
        if self.needs_masks:
            backends.fetch(INPAINTER)

    def protect(self, task: Task) -> Iterator[Frame]:
        if task.clip.kind == Kind.VIDEO:
            from privkit_removal.physical.video.erasing import erase

            return erase(task, self.options)
        return (self._erase(frame, task) for frame in task.clip)

    def _erase(self, frame: Frame, task: Task) -> Frame:
        from privkit_removal.physical.filling import fill_for
        from privkit_removal.physical.holes import holes_in

        chosen = {person.number for person in task.people}
        staying = _seen((each for each in task.everyone if each.number not in chosen), frame)
        holes = holes_in(frame, _seen(task.people, frame), staying, self.options, task.attempt)
        progress = partial(task.progress, "Filling in")
        return frame.with_pixels(fill_for(task, frame.pixels, *holes, progress))


def _seen(people: Iterable[Person], frame: Frame) -> list[Sighting]:
    ordered = sorted(people, key=lambda person: person.number)
    return [seen for person in ordered if (seen := person.sightings.get(frame.index))]
