"""The protectors `redact` and `redact-face`."""

from collections.abc import Iterator

from privkit import Frame, Protector, Stage, Task
from privkit_redact.cover import paint
from privkit_redact.options import CoverOptions, RedactFaceOptions, RedactOptions

_CONTEXT = "Setting, companions and anyone who was not found remain visible."
_FACE_CONTEXT = "Hair, body, clothes, setting and any face that was not found remain visible."
_WEAK_STYLES = {"blur": "Blurred", "pixelate": "Pixelated"}


class _Cover(Protector):
    promise = ("pixels-replaced", "detail-removed")
    options: CoverOptions

    def protect(self, task: Task) -> Iterator[Frame]:
        for frame, original in zip(task.clip, task.original, strict=True):
            people = [seen for each in task.people if (seen := each.sightings.get(frame.index))]
            canvas = frame.pixels.copy()
            paint(canvas, original.pixels, people, self.options)
            yield frame.with_pixels(canvas)

    def _warning(self, things: str) -> str:
        weak = _WEAK_STYLES.get(self.options.style)
        return f"{weak} {things} can still be re-identified; solid hides more. " if weak else ""


class Redact(_Cover):
    """Cover people with a solid colour, a blur or large pixels."""

    name = "redact"
    Options = RedactOptions
    options: RedactOptions

    def __init__(self, options: RedactOptions | None = None) -> None:
        super().__init__(options)
        self.needs_masks = self.options.shape == "mask"
        outline = " So do outlines, with build and pose." if self.needs_masks else ""
        self.caveat = self._warning("bodies") + _CONTEXT + outline


class RedactFace(_Cover):
    """Cover faces with a solid colour, a blur or large pixels."""

    name = "redact-face"
    Options = RedactFaceOptions
    stage = Stage.FACE
    needs_masks = False
    needs_faces = True
    needs_bodies = False

    def __init__(self, options: RedactFaceOptions | None = None) -> None:
        super().__init__(options)
        self.caveat = self._warning("faces") + _FACE_CONTEXT
