"""Where a video's tracks are in doubt, nobody loses protection, and the user is told."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace

from privkit._media.videos.formats import clock
from privkit._people.choices import Choices, spell
from privkit._people.scene import Scene
from privkit._types.person import finds_of


def pass_on_hiding(scene: Scene, choices: Choices, named: Set[int]) -> Scene:
    """Whoever may be a person who is to be hidden gets that choice, unless theirs hides more."""
    named = named & scene.people.keys()
    earlier, later = scene.might_be, defaultdict(set)
    for number, others in earlier.items():
        for other in others:
            later[other].add(number)
    for source in sorted(named):
        choice = scene.choices[source]
        for number in sorted({*_reach(source, earlier, named), *_reach(source, later, named)}):
            if number not in scene.people:
                continue
            if choices.most_hiding([scene.choices[number], choice]) != scene.choices[number]:
                note = f"May be person {source}, so gets '{spell(choice)}'."
                scene = scene.with_choice(number, choice, note)
                scene = replace(scene, in_doubt={*scene.in_doubt, number})
    for source in sorted(named):
        next_ones = later[source] & scene.people.keys() - named
        scene = scene.with_notices(*_warnings(source, scene, choices, next_ones))
    return scene


def _reach(start: int, links: Mapping[int, Set[int]], stops: Set[int]) -> set[int]:
    reached: set[int] = set()
    front = {start}
    while front := set().union(*(links.get(each, ()) for each in front)) - reached - stops:
        reached |= front
    return reached


def _warnings(
    number: int, scene: Scene, choices: Choices, next_ones: Iterable[int]
) -> Iterator[str]:
    finds, times = finds_of(scene.people[number]), scene.clip.times
    first, last = min(finds), max(finds)
    after = [each for each in sorted(next_ones) if scene.choices[each]]
    if not scene.choices[number] and after and last < len(times) - 1:
        likely = " or ".join(str(each) for each in after if number in scene.likely.get(each, ()))
        advice = (
            f"They probably go on as person {likely}. Keep that number too if it is them."
            if likely
            else "If they show after that, they are taken for someone else, and are hidden."
        )
        yield f"Person {number} is kept until {clock(times[last])}. {advice}"
    if scene.choices[number] and not choices.others and (first, last) != (0, len(times) - 1):
        yield (
            f"Person {number} was followed from {clock(times[first])} to {clock(times[last])}. If "
            "they also show at another time, they have another number there, and may be kept."
        )
