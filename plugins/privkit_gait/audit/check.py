"""The check `gait-unmatched`. Listing it must not import torch."""

from collections.abc import Iterable

from privkit import Check, Evidence, Kind, Measurement


def _measure(evidence: Evidence) -> Iterable[Measurement]:
    from privkit_gait.audit import reenacted, sequence, video

    is_reenacted = evidence.options.method == "reenact"
    if evidence.original.kind == Kind.VIDEO:
        return video.measure_reenacted(evidence) if is_reenacted else video.measure(evidence)
    return reenacted.measure(evidence) if is_reenacted else sequence.measure(evidence)


UNMATCHED = Check("gait-unmatched", _measure, summary="The saved walk no longer matches its source")
