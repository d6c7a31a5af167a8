"""Where each line of a plan is in a frame, and who was found only by a run's second search."""

import numpy as np

from privkit import Box, PersonRecord, PlannedInput, PlannedPerson, Result, Waypoint
from privkit_review.draft import found_boxes

ASSUMED = 2
_SAME_PLACE_IOU = 0.5


def box_at(line: PlannedPerson, seconds: float) -> Box | None:
    """Of a box that was added. A run follows the picture between its places, and this does not."""
    first, last = line.seconds or (0, np.inf)
    if not first - 0.002 <= seconds <= last:
        return None
    times, boxes = [first, *(e.at for e in line.then)], [line.box, *(e.box for e in line.then)]
    return Box.around(*(np.interp(seconds, times, edge) for edge in zip(*boxes, strict=True)))


def paths_of(entry: PlannedInput, *, with_assumed: bool) -> dict[int, dict[int, Box]]:
    """By number and frame."""
    return {
        track.number: {
            index: Box(*boxes[0])
            for index, basis, boxes in track.path
            if with_assumed or basis != ASSUMED
        }
        for track in entry.tracks
    }


def latecomers(result: Result, entry: PlannedInput) -> dict[int, PlannedPerson]:
    """As lines that the plan could take, less those that it has taken."""
    lines, bounds = entry.numbered(), Box(0, 0, *entry.size)
    taken, late = {*lines, *found_boxes(entry)}, {}
    added = [Box.around(*line.box) for n, line in lines.items() if n not in found_boxes(entry)]
    for person in (each for each in result.people if each.found_by == "sweep"):
        box = Box(*person.box).intersection(bounds)
        if box.area and all(box.iou(each) < _SAME_PLACE_IOU for each in added):
            number = 1 + max(taken) if person.number in taken else person.number
            late[number] = _line(person, number, bounds)
            taken.add(number)
    return late


def _line(person: PersonRecord, number: int, bounds: Box) -> PlannedPerson:
    box = Box(*person.box).intersection(bounds)
    if not (person.route and person.seconds):
        return PlannedPerson(number=number, box=box, outline=True)
    first, last = person.seconds
    then = [
        Waypoint(at=spot.seconds + 0.001, box=Box(*spot.box).intersection(bounds))
        for spot in person.route[1:]
        if spot.seconds
    ]
    return PlannedPerson(number=number, box=box, seconds=(first + 0.001, last + 0.001), then=then)
