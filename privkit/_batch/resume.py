"""What earlier runs did with each input, and whether that still stands."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from privkit._batch.encrypted_store import EncryptedStore
from privkit._batch.fingerprint import Fingerprints
from privkit._batch.jobs import Job
from privkit._batch.known_digests import KnownDigests, Reading
from privkit._output.paths import Destination
from privkit._pipeline.outcome import ResumeInfo
from privkit._pipeline.pipeline import Pipeline
from privkit._types.clip import Kind
from privkit._types.json_text import one_line
from privkit._types.report import Result, Status


@dataclass(frozen=True)
class Entry:
    result: Result
    resume: ResumeInfo
    digest: str | None
    """Of the file that was written."""


@dataclass(frozen=True)
class Record:
    entries: list[Entry]
    audit: bool
    software: str
    draw: str
    """Tells one run's randomness from another's."""


_RECORD = TypeAdapter(Record)


class Journal:
    def __init__(self, pipeline: Pipeline, kind: Kind | None) -> None:
        self.digests = KnownDigests()
        self.draw = hashlib.sha256(f"draw {pipeline.seed}".encode()).hexdigest()[:16]
        self._settings = pipeline.settings
        self._is_available = cache(pipeline.loader.is_available)
        self._fingerprints = Fingerprints(pipeline, kind, self.digests)
        self._records = EncryptedStore("progress-v1")
        self._choices = EncryptedStore("choices-v1")

    def write(self, job: Job, reading: Reading, entries: Sequence[Entry], draw: str) -> Record:
        software = self._software(entries)
        record = Record(list(entries), self._settings.audit, software, draw)
        stored = [
            replace(each, result=_placeless(each.result, job.destination)) for each in entries
        ]
        data = one_line(replace(record, entries=stored)).encode()
        self.digests.note(job.destination.source, reading)
        self._records.put(job.destination.output, self._secret(job, reading.digest), data)
        if written := "".join(each.digest or "" for each in entries if each.result.output):
            numbers = {person.number for each in entries for person in each.result.people}
            with_default = self._fingerprints.uses_default(job.planned, numbers)
            choices = self._fingerprints.of_choices(job.planned, with_default=with_default)
            self._choices.put(job.destination.output, reading.digest + choices, written.encode())
        return record

    def forget(self, job: Job) -> None:
        self._records.drop(job.destination.output)

    def has_todays_choices(self, job: Job, output: Path) -> bool:
        """False too if that is not known, as for an output of an older release."""
        source, written = (self.digests.of(each) for each in (job.destination.source, output))
        if not (source and written):
            return False
        for with_default in (True, False):
            choices = self._fingerprints.of_choices(job.planned, with_default=with_default)
            if listed := self._choices.get(job.destination.output, source + choices):
                return written.hex().encode() in listed
        return False

    def read(self, job: Job) -> Record | None:
        """If its input, options and software are today's, and its files are as they were left."""
        source, output = job.destination.source, job.destination.output
        digest = self._records.has(output) and self.digests.of(source)
        data = digest and self._records.get(output, self._secret(job, digest))
        try:
            record = _RECORD.validate_python(json.loads(data)) if data else None
        except ValidationError:
            return None
        if not record or (not record.entries[0].result.output and os.path.lexists(output)):
            return None
        entries = [replace(e, result=_placed(e.result, job.destination)) for e in record.entries]
        is_same = record.software == self._software(entries)
        has_arrived = any(self._is_available(name) for e in entries for name in e.resume.absent)
        if is_same and not has_arrived and all(map(self._is_there, entries)):
            return replace(record, entries=entries)
        return None

    def is_finished(self, record: Record) -> bool:
        is_checked_enough = record.audit or not self._settings.audit
        return is_checked_enough and all(map(self._stands, record.entries))

    def awaits_audit(self, record: Record) -> bool:
        first, *_ = record.entries
        is_unaudited = bool(first.result.output) and not record.audit
        return is_unaudited and first.resume.can_be_audited_later and self._stands(first)

    def _software(self, entries: Sequence[Entry]) -> str:
        protectors = [name for each in entries for name in each.result.options]
        used = [backend.name for each in entries for backend in each.result.backends]
        wanted = [name for each in entries for name in each.resume.passed_over]
        return self._fingerprints.software(protectors, used + wanted)

    def _stands(self, entry: Entry) -> bool:
        settings, result = self._settings, entry.result
        if result.status == Status.PUBLISHED:
            return settings.allow_empty or not entry.resume.needed_allow_empty
        if result.status == Status.NOBODY_FOUND:
            return not settings.allow_empty
        may_pass_now = entry.resume.drew_at_random and settings.seed is None
        is_kept_as_asked = bool(result.failed_output) or not settings.keep_failed
        is_held = settings.audit and is_kept_as_asked and not may_pass_now
        return result.status == Status.WITHHELD and is_held

    def _is_there(self, entry: Entry) -> bool:
        written = entry.result.output or entry.result.failed_output
        return not written or (self.digests.of(Path(written)) or b"").hex() == entry.digest

    def _secret(self, job: Job, digest: bytes) -> bytes:
        return self._fingerprints.of(job.destination, digest, job.planned)


def _placeless(result: Result, destination: Destination) -> Result:
    """The next run may spell the same folders another way."""
    output, failed = (
        path and os.path.relpath(path, place.parent)
        for path, place in (
            (result.output, destination.output),
            (result.failed_output, destination.failed_output),
        )
    )
    return replace(result, input=None, output=output, failed_output=failed)


def _placed(result: Result, destination: Destination) -> Result:
    output, failed = result.output, result.failed_output
    return replace(
        result,
        input=str(destination.source),
        output=output and str(destination.output.parent / output),
        failed_output=failed and str(destination.failed_output.parent / failed),
        resumed=True,
    )
