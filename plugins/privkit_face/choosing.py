"""The identities to try for one person, in order."""

from itertools import islice

import numpy as np

from privkit import FACE_EMBEDDER, Face, Pixels, Task
from privkit_face.blend.matching import traits_of
from privkit_face.manifold.casting import Pick, around_the_furthest, resemblance, suitable
from privkit_face.manifold.gallery import Gallery
from privkit_face.manifold.vectors import describers_from
from privkit_face.options import FaceOptions

_TRIES = 5


class Chooser:
    """Serves one clip."""

    def __init__(
        self, gallery: Gallery, task: Task, options: FaceOptions, is_blended: bool
    ) -> None:
        self._gallery, self._task, self._options = gallery, task, options
        self._fits_the_head = is_blended or options.keep_traits
        self._embedder = task.backends.optional(FACE_EMBEDDER)
        self._embedder_name = task.backends.name(FACE_EMBEDDER)
        self._describers = describers_from(task.backends) if options.keep_traits else {}
        self._taken: set[int] = set()

    def picks(
        self, pixels: Pixels, face: Face, original: Pixels, own: Face | None, number: int
    ) -> list[Pick]:
        """`face` is what gets replaced in `pixels`, and `own` the person's in the original."""
        picks, spares = self._candidates(pixels, face)
        picks = self._shuffled(picks, number)
        if self._options.keep_traits or not (self._embedder and own and own.landmarks):
            return picks[:_TRIES] + self._shuffled(spares, number)
        manifold, name = self._gallery.manifold, self._embedder_name
        ordered = around_the_furthest(
            picks,
            manifold.distances(self._embedder.embed_face(original, own), name),
            lambda row: manifold.distances(manifold.arrays["embeddings"][row], name),
            self._options.sphere,
        )
        return list(islice(ordered, _TRIES))

    def take(self, pick: Pick) -> None:
        """Nobody else gets this identity, while others are left."""
        self._taken.add(pick[0])

    def _candidates(self, pixels: Pixels, face: Face) -> tuple[list[Pick], list[Pick]]:
        gallery, arrays = self._gallery, self._gallery.manifold.arrays
        if not self._fits_the_head:
            return [(index, False) for index in range(len(gallery.identities))], []
        alike = [
            resemblance(arrays[name], each(pixels, face)) for name, each in self._describers.items()
        ]
        return suitable(traits_of(pixels, face), gallery.traits, alike)

    def _shuffled(self, picks: list[Pick], number: int) -> list[Pick]:
        """A person's seed ranks the whole manifold, and so picks one face wherever that fits."""
        seed = self._task.person_seeds.get(number)
        rng = self._task.rng if seed is None else np.random.default_rng([seed, self._task.attempt])
        ranks = rng.permutation(len(self._gallery.identities))
        free = [pick for pick in picks if seed is not None or pick[0] not in self._taken]
        return sorted(free or picks, key=lambda pick: ranks[pick[0]])
