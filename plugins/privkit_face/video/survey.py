"""The first pass over a video: where each face is, and whether it can be swapped there."""

from privkit import FACE_FINDER, Face, Frame, Person, Task
from privkit_face.places import PARTLY_COVERED, UNCLEAR, Places
from privkit_face.video.landmarks import Reading, closer_look, motion_between, steadied
from privkit_face.video.track import Track, runs

# Landmarks at which a closer look saw nothing have this much say.
_UNCONFIRMED_WEIGHT = 0.2
_USUAL_FRAME_SECONDS = 1 / 25


def survey(task: Task, smallest: int) -> list[Track]:
    people = sorted(task.people, key=lambda person: person.number)
    surveys = [_Survey(person, task) for person in people]
    last: Frame | None = None
    for frame, original in zip(task.clip, task.original, strict=True):
        task.progress("Following faces", frame.index / len(task.clip))
        places = Places(task, frame, original, smallest)
        for each in surveys:
            each.look(frame, original, last, places)
        last = frame
    frame_seconds = last.time / last.index if last and last.index else 0
    return [each.track(frame_seconds or _USUAL_FRAME_SECONDS) for each in surveys]


class _Survey:
    def __init__(self, person: Person, task: Task) -> None:
        self._person, self._finder = person, task.backends.get(FACE_FINDER)
        self._readings: dict[int, Reading] = {}
        self._obstacles: dict[int, str] = {}

    def look(self, frame: Frame, original: Frame, last: Frame | None, places: Places) -> None:
        if (seen := self._person.sightings.get(frame.index)) is None:
            return
        rough = seen.face if seen.face and seen.face.landmarks else None
        closer = closer_look(self._finder, original.pixels, rough) if rough else None
        face, obstacle = places.to_swap(seen, closer)
        if face and face is rough and seen.basis != "found":
            obstacle = UNCLEAR
        if obstacle:
            self._obstacles[frame.index] = obstacle
            face = None if obstacle == PARTLY_COVERED else closer or rough
        if face:
            weight = _UNCONFIRMED_WEIGHT if face is rough else 1
            self._read(frame, last, face, weight)

    def _read(self, frame: Frame, last: Frame | None, face: Face, weight: float) -> None:
        motion = None
        if last and (earlier := self._readings.get(last.index)):
            motion = motion_between(last.pixels, earlier.face, frame.pixels, face)
        self._readings[frame.index] = Reading(face, weight, motion)

    def track(self, frame_seconds: float) -> Track:
        track = Track(self._person, frame_seconds)
        for run in runs(self._readings):
            track.faces |= zip(run, steadied([self._readings[index] for index in run]), strict=True)
        for run in runs(self._obstacles):
            if track.is_brief(run) and self._is_followed_through(run):
                track.bridged.update(run)
            else:
                for index in run:
                    track.cover([index], self._obstacles[index])
        track.calm_cover()
        return track

    def _is_followed_through(self, run: range) -> bool:
        """Whether the flow leads from a face that can be swapped before it to one after it."""
        steps = (self._readings.get(index) for index in range(run.start, run.stop + 1))
        return all(step and step.motion is not None for step in steps)
