"""Swaps the people of one clip, a frame at a time."""

from collections.abc import Sequence
from dataclasses import replace

from privkit import Frame, Kind, Mask, Person, Pixels, Task
from privkit_swap.bodies.search import Guide, crop_view, find_guide, view_around
from privkit_swap.clock import Clock
from privkit_swap.crop import Crop, not_theirs
from privkit_swap.layout import CropPlan, Figure, plan_steady_crops, size_of, touching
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
        self._starts_from_avatar = options.shape_from == "avatar"
        self._numbers = [person.number for person in sorted(people, key=_place)]
        self._seeds = {number: int(task.rng.integers(2**31)) for number in self._numbers}
        self._guides = self._find_guides(people)
        self._frames = {person.number: person.sightings.keys() for person in people}
        self._is_video = task.clip.kind == Kind.VIDEO
        self._plans = {person.number: self._plan(person) for person in people if self._is_video}
        self._clock = Clock(task, sum(map(len, self._frames.values())))
        self.poseless: set[int] = set()
        """People for whose group no skeleton was found, in some frame."""

    def swap(self, frame: Frame, original: Frame) -> Pixels:
        """Every group is made from the same frame, so none sees another's new bodies."""
        figures = self._figures(frame)
        present = [number for number in self._numbers if frame.index in self._frames[number]]
        if self._starts_from_avatar:
            figures |= {n: self._with_avatar(figures[n], frame, original) for n in present}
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

    def _with_avatar(self, figure: Figure, frame: Frame, original: Frame) -> Figure:
        """A stand-in has its own build, so it may stick out of the person's outline."""
        seen = figure.seen
        box = seen.box.grown(size_of(seen) // 8).intersection(frame.box)
        changed = (frame.pixels[box.slices] != original.pixels[box.slices]).any(axis=2)
        mask = Mask(box, changed | seen.region.within(box))
        return Figure.of(replace(seen, mask=mask), self._options.margin, frame.box)

    def _plan(self, person: Person) -> dict[int, CropPlan]:
        frames, bounds = sorted(person.sightings), self._task.clip.box
        figures = (Figure.of(person.sightings[at], self._options.margin, bounds) for at in frames)
        reaches = [figure.reach.box for figure in figures]
        plans = plan_steady_crops(reaches, bounds, self._studio.generator.side)
        return dict(zip(frames, plans, strict=True))

    def _order(self, crop: Crop, group: dict[int, Figure]) -> Order:
        studio, options = self._studio, self._options
        scene, hole = crop.erased()
        poses, edges = studio.poses, studio.edges
        pose = crop.pose(poses, face_points=options.face_points) if poses else crop.skeletons()
        start = crop.as_drawn() if self._starts_from_avatar else None
        if not pose.any():
            self.poseless |= group.keys()
        guides = [(self._guides[number], crop.place_of(figure)) for number, figure in group.items()]
        return Order(
            scene=scene,
            hole=hole,
            pose=pose,
            edges=crop.edges(edges, inner=options.inner_edges) if edges else crop.drawn_edges(),
            start=start,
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
        for frame in task.original if self._starts_from_avatar else task.clip:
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
