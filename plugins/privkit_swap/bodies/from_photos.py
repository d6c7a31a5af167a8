"""The paper's kind of manifold, from a folder of photos."""

import hashlib
import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from privkit import Backends, Manifold, PrivkitError, Progress, read_photos
from privkit_swap.bodies import vocabulary as words
from privkit_swap.bodies.recipe import KIND
from privkit_swap.bodies.search import FEWEST_BODIES, unit
from privkit_swap.roles import BODY_DESCRIBER, BodyDescriber, Vectors


def build_from_photos(
    folder: Path,
    backends: Backends,
    progress: Progress,
    *,
    zero_shot: bool = False,
) -> Manifold:
    photos = read_photos(folder, progress)
    embedder = backends.name(BODY_DESCRIBER)
    describer = backends.get(BODY_DESCRIBER)
    labeller = _Labeller(describer)
    entries, rows, digests, sorted_count = [], [], set(), 0
    for path, pixels in photos:
        if (digest := hashlib.sha256(pixels.tobytes()).digest()) in digests:
            continue
        digests.add(digest)
        *above, _ = path.relative_to(folder).parts
        activity = activity_named(above[0]) if above and not zero_shot else ""
        sorted_count += bool(activity)
        rows.append(describer.embed_photo(pixels))
        entries.append(labeller.traits(rows[-1], activity).entry("photo"))
    if len(entries) < FEWEST_BODIES:
        raise PrivkitError(
            f"{folder} holds only one distinct photo, which leaves no guide to choose. "
            "Give several for each activity."
        )
    source = (
        f"{len(entries)} photos: {sorted_count} sorted by folder, "
        f"{len(entries) - sorted_count} labelled zero-shot"
    )
    arrays = {"embeddings": np.stack(rows)}
    return Manifold(kind=KIND, embedder=embedder, entries=entries, arrays=arrays, source=source)


def activity_named(folder: str) -> str:
    """One of MPII's, however it is punctuated, or else an activity of the user's own."""

    def letters(name: str) -> str:
        return re.sub(r"[\W_]", "", name.lower())

    own = folder.encode(errors="replace").decode()
    return next((name for name in words.ACTIVITIES if letters(name) == letters(folder)), own)


class _Labeller:
    """Describes a photo zero-shot, in fixed words, so that no prompt can name anyone."""

    def __init__(self, describer: BodyDescriber) -> None:
        @cache
        def embedded(phrases: tuple[str, ...]) -> Vectors:
            return unit(describer.embed_texts([words.caption(phrase) for phrase in phrases]))

        self._embedded = embedded

    def traits(self, photo: Vectors, activity: str) -> words.Traits:
        """Without an activity, that is guessed as well."""

        def best(values: Sequence[str], phrase: Callable[[str], str]) -> str:
            return values[int(np.argmax(self._embedded(tuple(map(phrase, values))) @ photo))]

        known = activity if activity in words.ACTIVITIES else self._closest_activity(photo)
        outfits, doings = words.ACTIVITIES[known]
        return words.Traits(
            activity=activity or known,
            doing=best(doings, _doing),
            gender=best(words.GENDERS, "a {}".format),
            age=best(words.AGES, "a person in their {}".format),
            build=best(words.BUILDS, "a {} person".format),
            skin=best(words.SKINS, "a person with {} skin".format),
            hair=best(words.HAIRS, "a person with {} hair".format),
            outfit=best(outfits, lambda outfit: f"a person wearing a{outfit.format('')}"),
            colour=best(words.COLOURS, "a person dressed in {}".format),
        )

    def _closest_activity(self, photo: Vectors) -> str:
        def likeness(name: str) -> float:
            phrases = tuple(map(_doing, words.ACTIVITIES[name].doings))
            return float(unit(self._embedded(phrases).mean(axis=0)) @ photo)

        return max(words.ACTIVITIES, key=likeness)


def _doing(doing: str) -> str:
    return f"a person {doing}"
