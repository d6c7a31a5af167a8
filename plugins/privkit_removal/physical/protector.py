"""The protector `remove`."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from privkit import (
    INPAINTER,
    Frame,
    Kind,
    Person,
    Pixels,
    Protector,
    Sighting,
    Stage,
    Task,
    union_within,
)
from privkit_removal.physical.options import RemoveOptions

_NEIGHBOUR_MARGIN = 0.02
_MORE_MARGIN_PER_ATTEMPT = 0.04
_VIDEO_CAVEAT = (
    "Reflections, long shadows, things that they moved, companions and anyone who was not found "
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
    caveat = (
        "Reflections, long shadows, setting, companions and anyone who was not found remain "
        "visible. The fill is made up, and can show that somebody stood there."
    )
    options: RemoveOptions

    def prepare_for(self, kind: Kind) -> None:
        if kind == Kind.VIDEO:
            self.label = "Delete me from this video"
            # `unlike` would object to real background that shows inside a loose mask.
            self.promise, self.caveat = ("nobody-there",), _VIDEO_CAVEAT

    def protect(self, task: Task) -> Iterator[Frame]:
        if task.clip.kind == Kind.VIDEO:
            from privkit_removal.physical.video.erasing import erase

            return erase(task, self.options, self._margin(task))
        return self._erase_each(task)

    def _margin(self, task: Task) -> float:
        return self.options.margin + _MORE_MARGIN_PER_ATTEMPT * task.attempt

    def _erase_each(self, task: Task) -> Iterator[Frame]:
        chosen = {person.number for person in task.people}
        others = [person for person in task.everyone if person.number not in chosen]
        for frame in task.clip:
            if leaving := _seen(task.people, frame):
                frame = frame.with_pixels(self._erase(frame, leaving, _seen(others, frame), task))
            yield frame

    def _erase(
        self, frame: Frame, leaving: Sequence[Sighting], staying: Sequence[Sighting], task: Task
    ) -> Pixels:
        from privkit_removal.physical.filling import NO_BACKGROUND, fill, has_background
        from privkit_removal.physical.holes import joined, shapeless, size_of, with_margin
        from privkit_removal.physical.shadow import contact_shadow

        bounds, options, margin = frame.box, self.options, self._margin(task)
        bodies = [with_margin(seen, margin, bounds, carried=options.carried) for seen in leaving]
        neighbours = [with_margin(seen, _NEIGHBOUR_MARGIN, bounds) for seen in staying]
        people = union_within([*bodies, *neighbours], bounds)
        shapes = []
        for seen, body in zip(leaving, bodies, strict=True):
            shadow = (
                [contact_shadow(frame.pixels, people, seen.box, body)] if options.shadow else []
            )
            shapes.append(shapeless(joined([body, *shadow]), size_of(seen), bounds, task.rng))
        erased = union_within(shapes, bounds)
        unknown = erased | people
        if not has_background(unknown):
            task.notice(NO_BACKGROUND)

        # A whole box is no outline, and may hold the hair of someone who is leaving.
        outlined = [seen.region for seen in staying if not seen.region.pixels.all()]
        holes = erased & ~union_within(outlined, bounds)
        holes |= union_within((seen.region for seen in leaving), bounds)
        inpainter, seed = task.backends.get(INPAINTER), int(task.rng.integers(2**31))
        return fill(
            frame.pixels, holes, unknown, inpainter, seed, partial(task.progress, "Filling in")
        )


def _seen(people: Iterable[Person], frame: Frame) -> list[Sighting]:
    ordered = sorted(people, key=lambda person: person.number)
    return [seen for person in ordered if (seen := person.sightings.get(frame.index))]
