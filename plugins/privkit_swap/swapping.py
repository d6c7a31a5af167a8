"""Swaps the people of one clip, a frame at a time."""

from collections.abc import Sequence

from privkit import Frame, Kind, Person, Pixels, Task
from privkit_swap.bodies.search import Guide, crop_view, find_guide, view_around
from privkit_swap.clock import Clock
from privkit_swap.crop import Crop, not_theirs
from privkit_swap.layout import CropPlan, Figure, plan_steady_crops, touching
from privkit_swap.options import SwapOptions
from privkit_swap.roles import NewBody, Order
from privkit_swap.studio import Studio


class Swapping:
    """Each person has one guide and one seed for the whole clip.

    In a video everyone is generated alone, since a group has one seed and one crop for all.
    """

    def __init__(
        self, people: Sequence[Person], studio: Studio, options: SwapOptions, task: Task
    ) -> None:
        self._studio, self._options, self._task = studio, options, task
        self._numbers = [person.number for person in sorted(people, key=_place)]
        self._seeds = {number: int(task.rng.integers(2**31)) for number in self._numbers}
        self._guides = self._find_guides(people)
        self._frames = {person.number: person.sightings.keys() for person in people}
        self._is_video = task.clip.kind == Kind.VIDEO
        self._plans = {person.number: self._plan(person) for person in people if self._is_video}
        self._clock = Clock(task, sum(map(len, self._frames.values())))
        self.poseless: set[int] = set()
        """People for whose group no skeleton was found, in some frame."""

    def swap(self, frame: Frame) -> Pixels:
        """Every group is made from the same frame, so none sees another's new bodies."""
        figures = self._figures(frame)
        present = [number for number in self._numbers if frame.index in self._frames[number]]
        if self._is_video:
            groups = [[index] for index in range(len(present))]
        else:
            groups = touching([figures[number].reach for number in present])
        canvas, generator = frame.pixels.copy(), self._studio.generator
        for indices in groups:
            group = {present[index]: figures[present[index]] for index in indices}
            others = [figure for number, figure in figures.items() if number not in group]
            plan = self._plans[present[indices[0]]][frame.index] if self._is_video else None
            with self._clock.generating(len(group)) as progress:
                crop = Crop(frame.pixels, [*group.values()], others, generator.side, plan)
                crop.paste(generator.generate(self._order(crop, group), progress), canvas)
        return canvas

    def _plan(self, person: Person) -> dict[int, CropPlan]:
        frames, bounds = sorted(person.sightings), self._task.clip.box
        figures = (Figure.of(person.sightings[at], self._options.margin, bounds) for at in frames)
        reaches = [figure.reach.box for figure in figures]
        plans = plan_steady_crops(reaches, bounds, self._studio.generator.side)
        return dict(zip(frames, plans, strict=True))

    def _order(self, crop: Crop, group: dict[int, Figure]) -> Order:
        studio, options = self._studio, self._options
        scene, hole = crop.erased()
        pose = crop.pose(studio.poses, face_points=options.face_points)
        if not pose.any():
            self.poseless |= group.keys()
        guides = [(self._guides[number], crop.place_of(figure)) for number, figure in group.items()]
        return Order(
            scene=scene,
            hole=hole,
            pose=pose,
            edges=crop.edges(studio.edges, inner=options.inner_edges),
            bodies=[
                NewBody(guide.description, place, guide.embedding if studio.adapter else None)
                for guide, place in guides
            ],
            seed=self._seeds[next(iter(group))],
            steps=options.steps,
            guidance=options.guidance,
            inpaint_scale=options.inpaint_scale,
            pose_scale=options.pose_scale,
            edge_scale=options.edge_scale,
            adapter=studio.adapter,
            adapter_scale=options.adapter_scale,
        )

    def _find_guides(self, people: Sequence[Person]) -> dict[int, Guide]:
        """Each from the frame in which the person is largest, with everyone else blanked."""
        studio, task = self._studio, self._task
        largest = {person.number: _largest_in(person) for person in people}
        guides = {}
        task.progress("Choosing new bodies")
        for frame in task.clip:
            numbers = [number for number, index in largest.items() if index == frame.index]
            figures = self._figures(frame) if numbers else {}
            for number in numbers:
                own = figures[number]
                others = [figure for figure in figures.values() if figure is not own]
                view = view_around(own.seen.box)
                crop = crop_view(frame.pixels, view, not_theirs([own], others, view))
                look = studio.describer.embed_photo(crop)
                guides[number] = find_guide(studio.manifold, look, studio.embedder, task.attempt)
        return guides

    def _figures(self, frame: Frame) -> dict[int, Figure]:
        return {
            person.number: Figure.of(seen, self._options.margin, frame.box)
            for person in self._task.everyone
            if (seen := person.sightings.get(frame.index))
        }


def _place(person: Person) -> tuple[object, ...]:
    """Sorts people by the picture alone, however they were listed or numbered."""
    first = min(person.sightings)
    region = person.sightings[first].region
    return first, person.sightings[first].box, region.box, region.pixels.tobytes()


def _largest_in(person: Person) -> int:
    return max(sorted(person.sightings), key=lambda index: person.sightings[index].box.area)
