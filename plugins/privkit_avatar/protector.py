"""The protector `avatar`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from privkit import (
    FACE_MESHER,
    HAND_FINDER,
    LANDMARKER,
    Backends,
    Frame,
    Kind,
    Protector,
    Stage,
    Task,
)
from privkit_avatar.options import AvatarOptions

if TYPE_CHECKING:
    from privkit_avatar.motion.performance import Performance

# In seconds.
_SHORTEST_COVER = 0.6


class Avatar(Protector):
    """Erase people, and draw an obvious stand-in that does what they do."""

    name = "avatar"
    label = "Draw a stand-in for me"
    Options = AvatarOptions
    stage = Stage.BODY
    needs_landmarks = True
    draws_over = "remove"
    leaves_nobody = True
    draws_looks = True
    promise: Sequence[str] = ("stood-in",)
    model_roles = (LANDMARKER, FACE_MESHER, HAND_FINDER)
    caveat = (
        "The stand-in keeps pose, place and height. The way that someone moves, walks or signs "
        "can identify them."
    )
    options: AvatarOptions

    def prepare_for(self, kind: Kind) -> None:
        if kind == Kind.VIDEO and self.options.walk == "own":
            self.needs_landmarks = self.needs_masks = False
            self.caveat = (
                "The stand-in keeps path, speed and rough size, which can identify someone."
            )

    def fetch_models(self, backends: Backends) -> None:
        if self.needs_landmarks:
            backends.get(LANDMARKER)

    def protect(self, task: Task) -> Iterator[Frame]:
        from privkit_avatar.drawing.scene import Scene
        from privkit_avatar.figure.looks import cast_looks
        from privkit_avatar.motion.performance import own_walks, performances_in

        performances = (
            performances_in(task, self.options.smallest)
            if self.needs_landmarks
            else own_walks(task)
        )
        looks = cast_looks([each.person for each in performances], task.person_seeds, task.rng)
        scene = Scene(performances, looks, self.options.style, task.clip.fps)
        for frame in task.clip:
            task.progress("Drawing stand-ins", frame.index / len(task.clip))
            yield frame.with_pixels(scene.draw(frame))
        _cover_the_rest(performances, task)


def _cover_the_rest(performances: Sequence[Performance], task: Task) -> None:
    """They are erased already. A cover shows that someone is there, unless it would only flash."""
    undrawn = sorted((each for each in performances if each.doubts), key=lambda p: p.person.number)
    for each in undrawn:
        person, (reason,) = each.person, set(each.doubts.values())
        seen = {at for at in each.doubts if person.sightings[at].basis != "assumed"}
        is_brief = len(task.clip) > 1 and len(seen) < _SHORTEST_COVER * task.clip.fps
        covered = set() if is_brief else seen
        task.hand_on(person, "redact", reason, frames=covered)
        task.hand_on(person, "remove", reason, frames=each.doubts.keys() - covered)
