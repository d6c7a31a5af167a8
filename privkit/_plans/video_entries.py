"""Between a plan's entry for a video and the engine's people."""

from privkit._people.choices import Choices
from privkit._people.scene import Cast
from privkit._types.errors import UsageError
from privkit._types.geometry import Box, Mask
from privkit._types.person import BASES, Face, Person, Sighting, finds_of
from privkit._types.plan import PlannedInput, PlannedPerson, Track


def with_tracks(entry: PlannedInput, cast: Cast) -> PlannedInput:
    tracks = [_as_track(person, cast) for person in cast.people.values()]
    people = [PlannedPerson(number=t.number, box=t.box, seconds=t.seconds) for t in tracks]
    video = {"frames": len(cast.clip), "key_frames": sorted(cast.key_frames), "tracks": tracks}
    return entry.model_copy(update={"people": people, **video})


def cast_tracks(entry: PlannedInput, cast: Cast, choices: Choices) -> None:
    if entry.frames != len(cast.clip):
        raise UsageError(f"The plan has the wrong count of frames: it is {len(cast.clip)}.")
    tracks = {track.number: track for track in entry.tracks}
    cast.key_frames = set(entry.key_frames)
    cast.might_be = {track.number: set(track.might_be) for track in entry.tracks}
    assigned = choices.assign_planned(entry)
    for number, person in entry.numbered().items():
        if track := tracks.pop(number, None):
            cast.add(_as_person(track), assigned[number], "search")
        else:
            cast.add(
                _added(number, person, cast, is_kept=not assigned[number]), assigned[number], "plan"
            )
        if person.choice.strip() or number in choices.numbered:
            cast.chosen.add(number)
    cast.dismissed = [_as_person(track) for track in tracks.values()]


def _added(number: int, person: PlannedPerson, cast: Cast, *, is_kept: bool) -> Person:
    """The box stays where it is, in every frame that shows at some moment of its seconds."""
    times, box = cast.clip.times, Box.around(*person.box)
    first, last = person.seconds or (0, times[-1])
    ends = [*times[1:], times[-1] + 1 / cast.clip.fps]
    frames = [at for at, time in enumerate(times) if time <= last and ends[at] > first]
    if not frames:
        raise UsageError(
            f"In the plan, person {number} begins at {first:g} seconds, "
            f"but the video is only {ends[-1]:.2f} long."
        )
    is_whole = not (is_kept or person.outline)
    seen = Sighting(box, mask=Mask.filled(box), face=Face(box)) if is_whole else Sighting(box)
    return Person(number, dict.fromkeys(frames, seen))


def _as_track(person: Person, cast: Cast) -> Track:
    finds, times = finds_of(person), cast.clip.times
    found = next(seen for seen in finds.values() if seen.basis == "found")
    return Track(
        number=person.number,
        box=found.box,
        seconds=(round(times[min(finds)], 2), round(times[max(finds)], 2)),
        score=round(max(float(seen.score) for seen in finds.values()), 3),
        might_be=sorted(cast.might_be.get(person.number, ())),
        path=[
            (index, BASES.index(seen.basis), [seen.box, *seen.carried])
            for index, seen in person.sightings.items()
        ],
    )


def _as_person(track: Track) -> Person:
    sightings = {}
    for index, basis, boxes in sorted(track.path):
        box, *carried = (Box(*each) for each in boxes)
        sightings[index] = Sighting(box, track.score, carried=tuple(carried), basis=BASES[basis])
    return Person(track.number, sightings)
