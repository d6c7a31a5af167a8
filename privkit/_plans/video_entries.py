"""Between a plan's entry for a video and the engine's people."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import replace

from privkit._people.choices import Choice
from privkit._people.scene import Found, FoundBy
from privkit._plans.photo_entries import drawn_box
from privkit._tracking.packed import packed
from privkit._types.clip import Clip
from privkit._types.errors import UsageError
from privkit._types.geometry import Box
from privkit._types.person import BASES, Person, Sighting, finds_of
from privkit._types.plan import PlannedInput, PlannedPerson, Track


def to_entry(blank: PlannedInput, found: Found) -> PlannedInput:
    tracks = [_as_track(person, found) for person in found.people.values()]
    people = [PlannedPerson(number=t.number, box=t.box, seconds=t.seconds) for t in tracks]
    video = {"frames": len(found.clip), "key_frames": sorted(found.key_frames), "tracks": tracks}
    return blank.model_copy(update={"people": people, **video})


def from_entry(entry: PlannedInput, clip: Clip, choices: Mapping[int, Choice]) -> Found:
    if entry.frames != len(clip):
        raise UsageError(f"The plan has the wrong count of frames: it is {len(clip)}.")
    tracks = {track.number: track for track in entry.tracks}
    might_be = {track.number: set(track.might_be) for track in entry.tracks}
    likely = {track.number: set(track.probably) for track in entry.tracks}
    found = Found(clip=clip, key_frames=set(entry.key_frames), might_be=might_be, likely=likely)
    for number, line in entry.numbered().items():
        if track := tracks.pop(number, None):
            found = found.with_people([_as_person(track)], FoundBy.SEARCH)
        else:
            added = _added(number, line, clip, is_kept=not choices[number])
            found = found.with_people([added], FoundBy.PLAN)
    return replace(found, dismissed=[_as_person(track) for track in tracks.values()])


def _added(number: int, person: PlannedPerson, clip: Clip, *, is_kept: bool) -> Person:
    """In every frame that shows at some moment of its seconds. With no `then`, it stays put."""
    times = clip.times
    first, last = person.seconds or (0, times[-1])
    ends = [*times[1:], times[-1] + 1 / clip.fps]
    frames = [at for at, time in enumerate(times) if time <= last and ends[at] > first]
    if not frames:
        raise UsageError(
            f"In the plan, person {number} begins at {first:g} seconds, "
            f"but the video is only {ends[-1]:.2f} long."
        )
    if not person.then:
        return Person(number, dict.fromkeys(frames, drawn_box(number, person, is_kept=is_kept)))
    if person.then[-1].at > ends[-1]:
        raise UsageError(
            f"In the plan, person {number} has a box at {person.then[-1].at:g} seconds, "
            f"but the video is only {ends[-1]:.2f} long."
        )
    return _followed(number, person, frames, clip, is_kept=is_kept)


def _followed(
    number: int, line: PlannedPerson, frames: Sequence[int], clip: Clip, *, is_kept: bool
) -> Person:
    from privkit._tracking.drawn import follow_boxes

    later = {bisect(clip.times, each.at) - 1: Box.around(*each.box) for each in line.then}
    route = follow_boxes(clip, {frames[0]: Box.around(*line.box), **later})
    if line.seconds:
        # Seconds that go on past the last box are covered too, where the route ended.
        ended = replace(route[max(route)], basis="assumed")
        route = {at: route.get(at, ended) for at in frames}
    sightings = {}
    for index, seen in route.items():
        drawn = drawn_box(number, line.model_copy(update={"box": seen.box}), is_kept=is_kept)
        sightings[index] = replace(drawn, mask=drawn.mask and packed(drawn.mask), basis=seen.basis)
    return Person(number, sightings)


def _as_track(person: Person, found: Found) -> Track:
    finds, times = finds_of(person), found.clip.times
    first = next(seen for seen in finds.values() if seen.basis == "found")
    return Track(
        number=person.number,
        box=first.box,
        seconds=(round(times[min(finds)], 2), round(times[max(finds)], 2)),
        score=round(max(float(seen.score) for seen in finds.values()), 3),
        might_be=sorted(found.might_be.get(person.number, ())),
        probably=sorted(found.likely.get(person.number, ())),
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
