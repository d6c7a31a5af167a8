"""The protector `face`."""

from collections.abc import Iterator
from functools import cache, partial

from privkit import Frame, Protector, Stage, Task
from privkit_face.options import FaceOptions

_FALLBACK = "redact-face"


class RemoveFace(Protector):
    """Give faces the identity of someone who does not exist."""

    name = "face"
    Options = FaceOptions
    stage = Stage.FACE
    needs_masks = False
    needs_faces = True
    needs_bodies = False
    promise = ("face-replaced", "unrecognized")
    attempts = 3
    caveat = (
        "Hair, ears, the head's shape, skin tone, body, clothes and setting remain, and someone "
        "who knows the person may recognize them by those. A face that was not found is unchanged."
    )
    options: FaceOptions

    def protect(self, task: Task) -> Iterator[Frame]:
        from privkit_face.places import Places
        from privkit_face.replacing import Replacer

        # A photo whose faces all get redacted needs no manifold.
        replacer = cache(partial(Replacer, task, self.options))
        handed_on: set[int] = set()
        for frame, original in zip(task.clip, task.original, strict=True):
            canvas, places = (
                frame.pixels.copy(),
                Places(task, frame, original, self.options.smallest),
            )
            people = sorted(task.people, key=lambda person: person.number)
            for done, person in enumerate(people):
                seen = person.sightings.get(frame.index)
                if seen is None or person.number in handed_on:
                    continue
                task.progress(
                    "Replacing faces", (frame.index + done / len(people)) / len(task.clip)
                )
                face, reason = places.to_swap(seen)
                if face and not replacer().replace(
                    canvas, original.pixels, face, seen, person.number
                ):
                    reason = "no new face hid the old one"
                if not (face or reason):
                    task.notice(
                        f"Person {person.number}'s head was repainted, and shows no face that "
                        "can be swapped, so it stays as it was painted."
                    )
                if reason:
                    task.hand_on(person, _FALLBACK, reason)
                    handed_on.add(person.number)
            yield frame.with_pixels(canvas)
