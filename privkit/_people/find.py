"""The step that finds who is in a clip, by a search or from a plan."""

from dataclasses import replace

from privkit._people.context import Context
from privkit._people.faces import is_where_the_head_is
from privkit._people.found_faces import FoundFaces
from privkit._people.lone_faces import with_faces
from privkit._people.outline import outlined
from privkit._people.scene import Found
from privkit._types.clip import Clip
from privkit._types.errors import ModelError, UsageError
from privkit._types.roles import LANDMARKER, PERSON_FINDER, VIDEO_FINDER


def find(clip: Clip, context: Context) -> Found:
    kind, choices, planned = context.kind, context.choices, context.planned
    if planned:
        if planned.size != (clip.width, clip.height):
            raise UsageError(f"The plan has the wrong size: it is [{clip.width}, {clip.height}].")
        lines = planned.numbered().items()
        pairs = {(number, other) for number, line in lines for other in line.in_front_of}
        things = {number for number, line in lines if line.thing}
        found = replace(kind.from_entry(planned, clip, context), in_front=pairs, things=things)
    elif not choices.searches_bodies and (finder := kind.face_finder(context)):
        return kind.find_faces(clip, finder, context).as_found()
    else:
        found = kind.find_bodies(clip, context)
        _require_the_usual_numbers(context)

    finder = kind.face_finder(context)
    faces = finder and kind.find_faces(clip, finder, context)
    if not (faces and any(faces.all.values())):
        return found
    is_chosen_among = planned or context.references or choices.need_outlines
    if is_chosen_among or kind.numbers_need_outlines(found, faces):
        # A stranger who looks over someone's shoulder lies in that person's box.
        found = outlined(found, context, _with_a_face_in_doubt(found, faces))
    return with_faces(found, faces)


def _with_a_face_in_doubt(found: Found, faces: FoundFaces) -> dict[int, set[int]]:
    """By number, the frames in which a box holds a face that is not plainly its own."""
    doubts: dict[int, set[int]] = {number: set() for number in found.people}
    for index, all_faces in faces.all.items():
        boxes = {n: p.sightings[index].box for n, p in found.people.items() if index in p.sightings}
        for face in (each for each in all_faces if each.score and faces.is_sure(each)):
            near = [number for number, box in boxes.items() if face.box.intersection(box).area]
            if len(near) > 1 or (near and not is_where_the_head_is(face, boxes[near[0]])):
                for number in near:
                    doubts[number].add(index)
    return doubts


def _require_the_usual_numbers(context: Context) -> None:
    """Another model gives other numbers, and `keep` would go to the wrong person."""
    for role in (PERSON_FINDER, VIDEO_FINDER, LANDMARKER):
        passed_over = context.backends.passed_over.get(role.name)
        if passed_over and context.choices.goes_by_numbers:
            raise ModelError(
                "You named people by number, and the numbers depend on a model that is not "
                "available. Use a plan, or add --use finder=detr both here and to "
                f"'privkit people'. {passed_over.notice}"
            )
