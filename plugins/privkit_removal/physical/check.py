"""The check that nobody stands where a removed person stood. A generator may paint someone new."""

from collections.abc import Iterator, Set

from privkit import DETECTOR, Check, Evidence, Kind, Measurement
from privkit_removal.scores import frame_scores


def _measure(evidence: Evidence) -> Iterator[Measurement]:
    if evidence.saved.kind != Kind.VIDEO:
        yield from _detect(evidence, set())
        return
    from privkit_removal.physical.video import suspicion

    shares = suspicion.unchanged_shares(evidence)
    yield from _detect(evidence, suspicion.suspects(shares))
    yield from suspicion.measurements(shares)


def _detect(evidence: Evidence, suspects: Set[int]) -> Iterator[Measurement]:
    # A neighbour's cloak would blind the detector to what people can see.
    clips = {"in the saved output": evidence.saved, "before the perturbation": evidence.visible}
    for name, detector in evidence.backends.all(DETECTOR).items():
        for where, clip in clips.items():
            for frame in clip or ():
                if not (evidence.is_sampled(frame.index) or frame.index in suspects):
                    continue
                scores = frame_scores(detector, frame, evidence)
                for person in evidence.people:
                    if frame.index in person.sightings:
                        yield Measurement(
                            what="person score where they stood",
                            meaning="A person detector should see nobody where they stood.",
                            where=where,
                            value=scores[person.number],
                            limit=detector.threshold,
                            person=person.number,
                            backend=name,
                            frame=frame.index if evidence.saved.kind == Kind.VIDEO else None,
                        )


NOBODY_THERE = Check(
    "nobody-there", _measure, summary="The named detectors find nobody where the person stood."
)
