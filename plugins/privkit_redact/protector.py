"""The protector `redact`."""

from collections.abc import Iterator

from privkit import Frame, Protector, Task
from privkit_redact.cover import paint
from privkit_redact.options import RedactOptions

_CONTEXT = "Setting, companions and anyone who was not found remain visible."
_CAVEATS = {
    "solid": _CONTEXT,
    "blur": f"Blurred bodies can still be re-identified; solid hides more. {_CONTEXT}",
    "pixelate": f"Pixelated bodies can still be re-identified; solid hides more. {_CONTEXT}",
}


class Redact(Protector):
    """Cover people with a solid colour, a blur or large pixels."""

    name = "redact"
    Options = RedactOptions
    promise = ("pixels-replaced", "detail-removed")
    options: RedactOptions

    def __init__(self, options: RedactOptions | None = None) -> None:
        super().__init__(options)
        self.needs_masks = self.options.shape == "mask"
        outline = " So do outlines, with build and pose." if self.needs_masks else ""
        self.caveat = _CAVEATS[self.options.style] + outline

    def protect(self, task: Task) -> Iterator[Frame]:
        for frame, original in zip(task.clip, task.original, strict=True):
            people = [seen for each in task.people if (seen := each.sightings.get(frame.index))]
            canvas = frame.pixels.copy()
            paint(canvas, original.pixels, people, self.options)
            yield frame.with_pixels(canvas)
