"""The protectors `redact`, `redact-face` and `redact-head`."""

from collections.abc import Iterator, Sequence

from privkit import Frame, Kind, Protector, Stage, Task
from privkit_redact.cover import Covers
from privkit_redact.options import CoverOptions, RedactFaceOptions, RedactHeadOptions, RedactOptions

_CONTEXT = "The setting, and anyone who was kept or not found, remain visible."
_FACE_CONTEXT = "Hair, body, clothes, setting and any face that was not found remain visible."
_HEAD_CONTEXT = (
    "Hair below the chin, a tall hat, body, clothes, setting and anyone whose face was not found "
    "remain visible."
)
_SAMPLED = " Unless every frame was searched, someone who shows only briefly can be missed."
_WALK = (
    " A cover in the body's shape is exactly what a gait recognizer reads, so the walk can still "
    "identify them. redact.shape=rounded hides it."
)
_WEAK_STYLES = {"blur": "Blurred", "pixelate": "Pixelated"}


class _Cover(Protector):
    promise: Sequence[str] = ("pixels-replaced", "detail-removed")
    options: CoverOptions

    def protect(self, task: Task) -> Iterator[Frame]:
        covers = Covers(task.people, task.clip, self.options)
        # Reading the original means decoding it again, which a solid colour has no need of.
        originals = None if self.options.style == "solid" else iter(task.original)
        for frame in task.clip:
            original = next(originals) if originals else frame
            task.progress("Covering people", frame.index / len(task.clip))
            canvas = frame.pixels.copy()
            covers.paint(canvas, original.pixels, frame.index)
            yield frame.with_pixels(canvas)

    def prepare_for(self, kind: Kind) -> None:
        if kind == Kind.VIDEO:
            self.caveat += _SAMPLED
        # Where every pixel is the solid colour no edge is left, and looking for one is slow.
        if kind == Kind.VIDEO and self.options.style == "solid":
            self.promise = ("pixels-replaced",)

    def _warning(self, things: str) -> str:
        weak = _WEAK_STYLES.get(self.options.style)
        return f"{weak} {things} can still be re-identified; solid hides more. " if weak else ""


class Redact(_Cover):
    """Cover people with a solid colour, a blur or large pixels."""

    name = "redact"
    label = "Cover my body"
    Options = RedactOptions
    options: RedactOptions

    def __init__(self, options: RedactOptions | None = None) -> None:
        super().__init__(options)
        self.needs_masks = self.options.shape == "mask"
        outline = " So do outlines, with build and pose." if self.needs_masks else ""
        self.caveat = self._warning("bodies") + _CONTEXT + outline

    def prepare_for(self, kind: Kind) -> None:
        if kind != Kind.VIDEO:
            return
        if "shape" not in self.options.model_fields_set:
            self.options = self.options.model_copy(update={"shape": "rounded"})
        self.needs_masks = not self.options.is_steady
        remains = _WALK if self.needs_masks else " So do height, path and speed."
        self.caveat = self._warning("bodies") + _CONTEXT + remains
        super().prepare_for(kind)


class RedactFace(_Cover):
    """Cover faces with a solid colour, a blur or large pixels."""

    name = "redact-face"
    label = "Cover my face"
    Options = RedactFaceOptions
    stage = Stage.FACE
    needs_masks = False
    needs_faces = True
    needs_bodies = False

    def __init__(self, options: RedactFaceOptions | None = None) -> None:
        super().__init__(options)
        self.caveat = self._warning("faces") + _FACE_CONTEXT

    def prepare_for(self, kind: Kind) -> None:
        if kind == Kind.VIDEO:
            self.caveat += " So does the walk."
        super().prepare_for(kind)


class RedactHead(RedactFace):
    """Cover faces, with ears and hair, with a solid colour, a blur or large pixels."""

    name = "redact-head"
    label = "Cover my face and hair"
    Options = RedactHeadOptions

    def __init__(self, options: RedactHeadOptions | None = None) -> None:
        super().__init__(options)
        self.caveat = self._warning("heads") + _HEAD_CONTEXT
