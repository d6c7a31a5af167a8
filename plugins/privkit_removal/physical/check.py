"""The check that nobody stands where a removed person stood. A generator may paint someone new."""

from collections.abc import Iterator

from privkit import DETECTOR, Check, Evidence, Measurement
from privkit_removal.scores import best_scores


def _measure(evidence: Evidence) -> Iterator[Measurement]:
    # A neighbour's cloak would blind the detector to what people can see.
    clips = {"in the saved output": evidence.saved, "before the perturbation": evidence.visible}
    for name, detector in evidence.backends.all(DETECTOR).items():
        for where, clip in clips.items():
            if clip is None:
                continue
            best = best_scores(detector, clip, evidence)
            for person in evidence.people:
                yield Measurement(
                    what=f"person score where they stood, {where}",
                    value=best[person.number],
                    limit=detector.threshold,
                    person=person.number,
                    backend=name,
                )


NOBODY_THERE = Check(
    "nobody-there", _measure, summary="The named detectors find nobody where the person stood."
)
