"""Each person of a video as an aligned silhouette sequence."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from privkit._media.videos.formats import clock
from privkit._output.paths import Destination
from privkit._people.context import Context
from privkit._people.outline import outlined_exactly
from privkit._pipeline.pipeline import Pipeline
from privkit._report.records import backend_records
from privkit._types.dataset import Origin
from privkit._types.geometry import Box
from privkit._types.person import Person, finds_of
from privkit._types.plan import PlannedInput
from privkit._types.report import BackendRecord, Result, Status
from privkit._types.roles import SILHOUETTE_ALIGNER

WALK_FILE = Path("01", "000", "000.pkl")
_FEWEST_FRAMES = 10
_LEAST_HEIGHT = 32
_SURE = 0.7
# Height over width. A box around a long stride is nearly square.
_UPRIGHT_FROM = 0.9


@dataclass(frozen=True)
class Walk:
    destination: Destination
    silhouettes: NDArray[np.uint8]
    account: str
    """Who it is in the video."""
    backends: list[BackendRecord]
    """Those that cut it out."""


def cut_out_walks(
    video: Destination, pipeline: Pipeline, planned: PlannedInput | None = None
) -> tuple[list[Walk], list[str], Context]:
    """With notices. The outputs lie beside `video.output`, in OpenGait's layout."""
    from privkit._media.videos.read_video import read_video

    clip = read_video(video.source, pipeline.progress).clip
    context = pipeline.context_for(clip, video.origin, planned)
    kind, backends = context.kind, context.backends
    found = kind.from_entry(planned, clip, context) if planned else kind.find_bodies(clip, context)
    whole = {number: _whole_frames(person, clip.box) for number, person in found.people.items()}
    parts = {number: frames for number, frames in whole.items() if len(frames) >= _FEWEST_FRAMES}
    found = replace(found, people={person.number: person for person in found.restricted(parts)})
    walks = []
    for person in outlined_exactly(found, parts.keys(), context).restricted(parts, exact=True):
        number = person.number
        masks = [s.region.pixels for s in person.sightings.values() if not s.region.pixels.all()]
        if len(masks) < _FEWEST_FRAMES:
            continue
        first, last = (clock(clip.times[end(person.sightings)]) for end in (min, max))
        account = f"Person {number}, {len(masks)} frames from {first} to {last}."
        aligned = np.stack([backends.get(SILHOUETTE_ALIGNER).align(mask) for mask in masks])
        used = backend_records(context)
        walks.append(
            Walk(_placed(video, f"{video.output.name}-{number:03d}"), aligned, account, used)
        )
        del whole[number]
    notices = sorted(backends.notices)
    if len(walks) > 1 and "/" in video.origin.name:
        notices.append(
            f"{len(walks)} walks were found, and all lie in this video's folder. If some are not "
            "the subject's, delete them, or leave those people out of a plan."
        )
    if whole:
        notices.append(
            f"Person {', '.join(map(str, whole))} gave no sequence. That takes {_FEWEST_FRAMES} "
            f"frames of someone upright, inside the picture and {_LEAST_HEIGHT} pixels high."
        )
    return walks, notices, context


def nobody_walks(video: Destination, notices: list[str]) -> Result:
    verdict = "Nobody was found whose whole body shows, so nothing was written."
    return Result(
        status=Status.NOBODY_FOUND, verdict=verdict, input=str(video.source), notices=notices
    )


def _whole_frames(person: Person, bounds: Box) -> set[int]:
    """Alignment would take half a body for a whole one."""
    finds = finds_of(person)
    if max(seen.score for seen in finds.values()) < _SURE:
        return set()
    return {
        index
        for index, seen in finds.items()
        if seen.box.left > 0
        and seen.box.right < bounds.right
        and seen.box.height < bounds.height
        and seen.box.height >= max(_LEAST_HEIGHT, _UPRIGHT_FROM * seen.box.width)
    }


def walks_beside(video: Destination) -> list[Destination]:
    """Those that earlier runs may have left."""
    subject = re.compile(re.escape(video.output.name) + r"-\d+")
    stems = (video.output, video.failed_output, video.earlier_output)
    names = {each.name for stem in stems for each in stem.parent.glob("*")}
    return [_placed(video, name) for name in sorted(filter(subject.fullmatch, names))]


def _placed(video: Destination, subject: str) -> Destination:
    """Subject, sequence and view. The subject holds the video's name, so that videos can mix."""
    below = subject / WALK_FILE
    return replace(
        video,
        origin=Origin(below.as_posix(), subject),
        output=video.output.parent / below,
        failed_output=video.failed_output.parent / below,
        earlier_output=video.earlier_output.parent / below,
    )
