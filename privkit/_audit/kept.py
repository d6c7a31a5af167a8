"""The engine's checks that kept people still show in the saved file."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from privkit._audit.findings import Finding, findings_of
from privkit._media.medium import Saved
from privkit._people.ownership import kept_pixels, visible_part
from privkit._people.scene import Scene
from privkit._types.check import Measurement
from privkit._types.clip import Clip, Frame
from privkit._types.geometry import Mask
from privkit._types.person import Sighting
from privkit._types.report import KEPT_BODY, KEPT_FACE

_BODY_LIMIT, _FACE_LIMIT = 0.1, 0.25
# In levels. A pixel that was left alone may have suffered from a lossy save. Any other is lost from
# a small change on, since a grey cover is not far from grey clothes.
_DAMAGED_FROM, _COVERED_FROM = 48, 10


def measure_kept(scene: Scene, unsaved: Clip, saved: Saved) -> list[Finding]:
    """Losing part of a kept person harms nobody's privacy, so that warns and does not withhold."""
    measured: dict[str, list[Measurement]] = defaultdict(list)
    changed = {person.number: 0 for person in scene.kept}
    takers: dict[int, Counter[int]] = defaultdict(Counter)
    versions = zip(scene.clip, unsaved, saved.clip, strict=True) if scene.kept else ()
    for original, painted, frame in versions:
        index = frame.index
        shown = {p.number: own for p in scene.kept if (own := visible_part(scene, p.number, index))}
        restored = kept_pixels(scene, index) if shown else np.zeros(0, bool)
        for number, own in shown.items():
            seen = scene.people[number].sightings[index]
            change, is_restored = _change(original, frame, own), restored[own.box.slices]
            changed[number] += int(np.count_nonzero(change * (is_restored & own.pixels)))
            is_untouched = _change(original, painted, own) == 0 if saved.is_ours else is_restored
            limit = np.where(is_untouched, _DAMAGED_FROM, _COVERED_FROM)
            lost = Mask(own.box, own.pixels & (change >= limit))
            for check, share in _shares(lost, own, seen):
                measured[check].append(replace(share, person=number, frame=index))
                if share.value > share.limit:
                    takers[number].update(_takers(lost, scene, index))
    findings = [each for check, shares in measured.items() for each in findings_of(check, shares)]
    for finding in findings:
        finding.caused_by = [n for n, _ in takers[finding.measured.person or 0].most_common()]
    return [*findings, *(_unchanged(changed, saved) if saved.lossless else ())]


def _change(original: Frame, saved: Frame, where: Mask) -> NDArray[np.int16]:
    crop = where.box.slices
    return np.asarray(np.abs(saved.pixels[crop].astype(np.int16) - original.pixels[crop]).max(2))


def _shares(lost: Mask, own: Mask, seen: Sighting) -> Iterator[tuple[str, Measurement]]:
    face = own.pixels & seen.head.within(own.box)
    parts = {
        KEPT_BODY: ("share of a kept person that no longer shows", own.pixels, _BODY_LIMIT),
        KEPT_FACE: ("share of a kept person's face that no longer shows", face, _FACE_LIMIT),
    }
    for check, (what, part, limit) in parts.items():
        if part.any():
            share = float(lost.pixels[part].mean())
            yield (
                check,
                Measurement(
                    what=what,
                    meaning="Someone who was kept should still show.",
                    value=share,
                    limit=limit,
                    required=False,
                ),
            )


def _takers(lost: Mask, scene: Scene, index: int) -> list[int]:
    """The hidden person who lies over most of what was lost, if anyone does."""
    shares = {
        person.number: np.count_nonzero(lost.within(reach))
        for person in scene.hidden
        if (seen := person.sightings.get(index))
        if (reach := seen.box.grown(seen.box.width // 4).intersection(lost.box)).area
    }
    return [max(shares, key=shares.__getitem__)] if any(shares.values()) else []


def _unchanged(changed: dict[int, int], saved: Saved) -> Iterator[Finding]:
    """Only lossless output can be held to this."""
    for number, count in changed.items():
        # Another tool's decoder can differ from ours by a level, which harms nobody.
        measured = Measurement(
            what="kept pixels changed",
            meaning="A kept person should be exactly as in the original.",
            value=count,
            limit=0,
            person=number,
            required=saved.is_ours,
        )
        yield Finding("kept", measured)
