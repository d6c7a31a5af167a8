"""The last pass over a video, which swaps the faces and notes where an old one still shows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from privkit import Frame, Kind, Pixels, Task
from privkit_face.blend.memory import Memory
from privkit_face.check import UNCHANGED_LIMIT
from privkit_face.replacing import NOT_HIDDEN, Place, Replacer
from privkit_face.traces import unchanged_share
from privkit_face.video.casting import Part


def paint(task: Task, parts: Sequence[Part], replacer: Replacer) -> Iterator[Frame]:
    memories = {part: Memory() for part in parts}
    for frame, original in zip(task.clip, task.original, strict=True):
        task.progress("Replacing faces", frame.index / len(task.clip))
        canvas = frame.pixels.copy()
        for part in parts:
            if face := part.track.faces.get(frame.index):
                place = replacer.place_for(frame.pixels, face)
                if isinstance(place, str):
                    part.track.cover([frame.index], place)
                    continue
                replacer.swap(canvas, place, part.pick, memories[part])
                if not _is_hidden(canvas, original, part, place, replacer, task.attempt):
                    part.track.cover([frame.index], NOT_HIDDEN)
        yield frame.with_pixels(canvas)


def _is_hidden(
    canvas: Pixels, original: Frame, part: Part, place: Place, replacer: Replacer, attempt: int
) -> bool:
    index, track = original.index, part.track
    seen = track.person.sightings[index]
    if seen.basis == "assumed" and seen.face:
        # The face has moved on from where it was assumed to be.
        seen = replace(seen, face=track.faces[index])
    if unchanged_share(original.pixels, canvas, seen, Kind.VIDEO) > UNCHANGED_LIMIT:
        return False
    if not replacer.hides_detail(canvas, original.pixels, seen, place):
        return False
    # An embedder can take longer than all the rest, so it is asked only where there is doubt.
    is_trusted = part.is_proven and not attempt and index not in track.bridged
    return is_trusted or replacer.hides_identity(canvas, original.pixels, seen)
