"""The step that gives everyone who was found a choice."""

from collections.abc import Sequence

from privkit._people.choices import Choice
from privkit._people.context import Context
from privkit._people.joining import joined
from privkit._people.likeness import choose_by_likeness
from privkit._people.lone_faces import ONLY_A_FACE, settle_faces
from privkit._people.scene import Found, FoundBy, Scene
from privkit._types.json_text import fields_of
from privkit._types.person import Person


def assign(found: Found, context: Context) -> Scene:
    """A number or a plan outranks a likeness, and whoever is left gets the default choice."""
    choices = context.choices
    scene = Scene(
        **fields_of(found),
        choices=choices.assign(list(found.people)),
        notes={number: [ONLY_A_FACE] for number in found.lone_faces},
        # With a plan, faces are searched for anew, and it has no lines for them.
        choosable=set(choices.planned or found.people),
    )
    scene = joined(scene, context)
    scene, matched = choose_by_likeness(scene, context.references, choices, context.backends)
    scene = context.kind.settle_doubts(scene, choices.chosen | matched, context)
    return settle_faces(scene, choices)


def assign_missed(missed: Sequence[Person], scene: Scene, context: Context) -> Scene:
    """For those whom only the audit's second search found."""
    larger = scene.with_people(missed, FoundBy.SECOND_SEARCH)
    for person in missed:
        larger = larger.with_choice(person.number, choice_for_missed(person, scene, context))
    return larger


def choice_for_missed(missed: Person, scene: Scene, context: Context) -> Choice:
    choices = context.choices
    return choices.most_hiding([choices.others, *context.kind.choices_near(missed, scene)])
