"""A release appears whole, and only once it has stood up to the attacker."""

import hashlib
import json
import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

import privkit
from privkit import Dataset, PrivkitError, Progress, UsageError
from privkit_gait.options import GaitOptions
from privkit_gait.recognition.gallery import doubt_about_subjects
from privkit_gait.release import page
from privkit_gait.release.attack import ENOUGH_SUBJECTS, Outcome
from privkit_gait.release.cohort import Cohort
from privkit_gait.release.naming import new_names, shared_names

PAGE, CHECKSUMS = "README.html", "SHA256SUMS"


@dataclass(frozen=True, kw_only=True)
class Request:
    dataset: Path
    output: Path
    key: Path
    subject_level: int
    options: Mapping[str, object]
    models: Mapping[str, Any]
    keeps_names: bool
    accepts_untested: bool
    seed: int | None


@dataclass(frozen=True)
class Release:
    is_saved: bool
    verdict: str
    withheld: Mapping[Path, str]
    notices: list[str]


def make_release(request: Request, progress: Progress) -> Release:
    given = {"method": "reenact", **request.options}
    options = _validated(given)
    _refuse_bad_places(request)
    dataset = privkit.find_sequences(request.dataset, subject_level=request.subject_level)
    if not dataset.subjects or request.dataset in next(iter(dataset.subjects.values())):
        raise PrivkitError(
            f"{request.dataset} holds no folders of silhouette sequences. "
            "For videos, first run 'privkit gait extract'."
        )
    _require_support(sum(len(each) > 1 for each in dataset.subjects.values()), options, request)
    tree = dataset, request.dataset, request.subject_level
    kept = sorted(shared_names(*tree)) if request.keeps_names else []
    ids, places = new_names(*tree, kept)
    cohort = Cohort(dataset, given, request.models, np.random.default_rng(request.seed))
    notices = _notices(dataset, kept, request)

    output = request.output.resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".privkit-", dir=output.parent) as work:
        folder = Path(work, "release")
        sums = {
            place: _write(folder / place, data) for place, data in cohort.protect(places, progress)
        }
        outcome = cohort.attacked(progress)
        if refusal := _refusal(outcome, options, len(sums)):
            return Release(False, refusal, cohort.withheld, notices)
        _require_support(outcome.subjects if outcome else 0, options, request)
        people = len({place.parts[0] for place in sums})
        text = page.page(outcome, options, people, len(sums), len(cohort.withheld), kept)
        sums[Path(PAGE)] = _write(folder / PAGE, text.encode())
        lines = (f"{digest}  {place.as_posix()}\n" for place, digest in sums.items())
        _write(folder / CHECKSUMS, "".join(lines).encode())
        sources = {place.as_posix(): str(path) for path, place in places.items() if place in sums}
        _write_key(request.key, {new: old for old, new in ids.items()}, sources)
        try:
            if output.exists():
                output.rmdir()
            folder.rename(output)
        except OSError as error:
            request.key.unlink()
            raise PrivkitError(f"Cannot write {request.output}: {error.strerror}.") from error
    return Release(True, page.headline(outcome, options), cohort.withheld, notices)


def _validated(given: Mapping[str, object]) -> GaitOptions:
    try:
        options = GaitOptions.model_validate({k.replace("-", "_"): v for k, v in given.items()})
    except ValidationError as error:
        problem = error.errors()[0]
        name = ".".join(map(str, ["gait", *problem["loc"][:1]]))
        raise UsageError(f"{name} cannot be {problem['input']!r}: {problem['msg']}.") from error
    if options.same_target_per_subject:
        raise UsageError("In a release, each walk gets a walker of its own.")
    return options


def _refuse_bad_places(request: Request) -> None:
    dataset, output, key = (
        each.resolve() for each in (request.dataset, request.output, request.key)
    )
    if output.is_relative_to(dataset) or dataset.is_relative_to(output):
        raise UsageError("The release and the data set must not lie inside each other.")
    if key.is_relative_to(output):
        raise UsageError("The key must not lie inside the release. Name another place with --key.")
    if os.path.lexists(request.key):
        raise PrivkitError(
            f"The key {request.key} exists, and a key is never overwritten. "
            "Name a new one with --key."
        )
    if output.exists() and not (output.is_dir() and not any(output.iterdir())):
        raise PrivkitError(f"{request.output} exists. Name a new folder for the release.")


def _require_support(testable: int, options: GaitOptions, request: Request) -> None:
    if testable < ENOUGH_SUBJECTS and not (
        page.is_benchmarked(options) or request.accepts_untested
    ):
        raise UsageError(
            f"With fewer than {ENOUGH_SUBJECTS} subjects who have two walks, the release cannot be "
            "tested, and privkit's benchmark supports only reenact with nothing held. To release "
            "these settings anyway, add --accept-untested."
        )


def _notices(dataset: Dataset, kept: list[str], request: Request) -> list[str]:
    doubt = doubt_about_subjects(dataset, privkit.load_backends(**request.models))
    names = (
        kept and f"The release keeps these names. Check that none is a person's: {', '.join(kept)}."
    )
    skipped = (
        f"Skipped {path}: {why}." for path, why in dataset.skipped.items() if why != "hidden"
    )
    return [*filter(None, [doubt, names or None]), *skipped]


def _refusal(outcome: Outcome | None, options: GaitOptions, walks: int) -> str | None:
    if not walks:
        return "No walk could be protected."
    if not (outcome and outcome.beats_chance):
        return None
    _, rate = outcome.best
    advice = "Check that the views, or the pauses, do not differ from one subject to the next."
    if not page.is_benchmarked(options):
        advice = "Use reenact, and hold fewer measures or raise gait.hold_precision."
    return (
        f"An attacker named {rate.count} of {rate.total} among {outcome.subjects} people, "
        f"which clearly beats chance. {advice}"
    )


def _write(path: Path, data: bytes) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return hashlib.sha256(data).hexdigest()


def _write_key(path: Path, subjects: Mapping[str, str], sources: Mapping[str, str]) -> None:
    """Only its owner can read it."""
    key = {"format": "privkit-gait-key", "version": 1, "subjects": subjects, "sources": sources}
    path.parent.mkdir(parents=True, exist_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        json.dump(key, file, indent=2)
