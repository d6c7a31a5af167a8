"""The check `gait-unmatched`. Listing it must not import torch."""

from collections.abc import Iterable

from privkit import Check, Evidence, Kind, Measurement


def _measure(evidence: Evidence) -> Iterable[Measurement]:
    from privkit_gait.audit import sequence, video

    is_video = evidence.original.kind == Kind.VIDEO
    return video.measure(evidence) if is_video else sequence.measure(evidence)


UNMATCHED = Check("gait-unmatched", _measure, summary="The saved walk no longer matches its source")
