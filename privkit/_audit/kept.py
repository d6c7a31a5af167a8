"""The engine's check that kept people were left alone."""

from collections.abc import Iterator

from privkit._audit.findings import Finding
from privkit._media.medium import Saved
from privkit._people.ownership import kept_pixels
from privkit._people.scene import Scene
from privkit._types.check import Measurement


def measure_kept(scene: Scene, saved: Saved) -> Iterator[Finding]:
    """Only lossless output can be held to this."""
    if not (scene.kept and saved.lossless):
        return
    changed = {person.number: 0 for person in scene.kept}
    for original, frame in zip(scene.clip, saved.clip, strict=True):
        differs = (original.pixels != frame.pixels).any(axis=2) & kept_pixels(scene, frame.index)
        for person in scene.kept:
            if seen := person.sightings.get(frame.index):
                region = seen.region
                changed[person.number] += int(differs[region.box.slices][region.pixels].sum())
    for number, count in changed.items():
        # Another tool's decoder can differ from ours by a level, which harms nobody.
        measured = Measurement(
            what="kept pixels changed", value=count, limit=0, person=number, required=saved.is_ours
        )
        yield Finding("kept", measured)
