"""The protector `face`."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any, ClassVar

from privkit import (
    AGE_JUDGE,
    FACE_EMBEDDER,
    FACE_MESHER,
    Backends,
    Frame,
    Kind,
    Protector,
    Role,
    Stage,
    Task,
)
from privkit_face.manifold.own_folder import users_folder
from privkit_face.manifold.sfhq import FACE_SHEETS
from privkit_face.options import FaceOptions
from privkit_face.roles import FACE_SWAPPER

_FALLBACK = "redact-face"
_REPAINTED = (
    "Person {}'s head was repainted, and{} shows no face that can be swapped, so it stays as it "
    "was painted."
)


class RemoveFace(Protector):
    """Give faces the identity of someone who does not exist."""

    name = "face"
    label = "Mask my face"
    Options = FaceOptions
    paper_options: ClassVar = {"keep_traits": False, "cover_children": False}
    stage = Stage.FACE
    needs_masks = False
    needs_faces = True
    needs_bodies = False
    promise = ("face-replaced", "unrecognized")
    attempts = 3
    draws_looks = True
    model_roles: Sequence[Role[Any]] = (FACE_SWAPPER, FACE_MESHER, FACE_EMBEDDER, AGE_JUDGE)
    caveat = (
        "Hair, ears, the head's shape, skin tone, expression, body, clothes and setting remain, "
        "and someone who knows the person may recognize them by those. A face that was not found "
        "is unchanged."
    )
    options: FaceOptions

    def prepare_for(self, kind: Kind) -> None:
        if not (self.options.manifold or users_folder()):
            self.model_roles = (*RemoveFace.model_roles, FACE_SHEETS)
        if kind == Kind.VIDEO:
            self.caveat = f"{RemoveFace.caveat} The way that someone moves remains too."

    def fetch_models(self, backends: Backends) -> None:
        backends.fetch(FACE_SWAPPER)

    def protect(self, task: Task) -> Iterator[Frame]:
        if task.clip.kind != Kind.VIDEO:
            return self._in_photo(task)
        return self._in_video(task)

    def _in_photo(self, task: Task) -> Iterator[Frame]:
        from privkit_face.places import Places
        from privkit_face.replacing import Replacer

        # A photo whose faces all get redacted needs no manifold.
        replacer = cache(partial(Replacer, task, self.options))
        (frame,), (original,) = task.clip, task.original
        canvas, places = frame.pixels.copy(), Places(task, frame, original, self.options.smallest)
        for done, person in enumerate(sorted(task.people, key=lambda each: each.number)):
            task.progress("Replacing faces", done / len(task.people))
            seen = person.sightings[frame.index]
            face, reason = places.to_swap(seen)
            if face:
                reason = replacer().replace(canvas, original.pixels, face, seen, person.number)
            if not (face or reason):
                task.notice(_REPAINTED.format(person.number, ""))
            if reason:
                task.hand_on(person, _FALLBACK, reason)
        yield frame.with_pixels(canvas)

    def _in_video(self, task: Task) -> Iterator[Frame]:
        from privkit_face.replacing import Replacer
        from privkit_face.video.casting import cast_identities
        from privkit_face.video.painting import paint
        from privkit_face.video.survey import survey

        tracks = survey(task, self.options.smallest)
        if any(track.faces for track in tracks):
            replacer = Replacer(task, self.options)
            yield from paint(task, cast_identities(task, tracks, replacer), replacer)
        else:
            yield from task.clip
        for track in tracks:
            track.calm_cover()
            if track.covered:
                task.hand_on(track.person, _FALLBACK, track.main_reason, frames=track.covered)
            if len(track.covered) + len(track.faces) < len(track.person.sightings):
                task.notice(_REPAINTED.format(track.person.number, " in some frames"))
