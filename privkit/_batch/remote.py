"""A run as another process gets it. That process keeps its models from job to job."""

from __future__ import annotations

import pickle
import secrets
import threading
from collections.abc import Sequence
from contextlib import chdir
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from privkit._batch.jobs import Job, JobResult, failure
from privkit._batch.worker import Worker
from privkit._output.paths import Destination
from privkit._pipeline.pipeline import Pipeline
from privkit._plugins.discovery import plugins
from privkit._types.clip import Kind
from privkit._types.dataset import Dataset
from privkit._types.errors import PrivkitError
from privkit._types.settings import Settings, no_progress


@dataclass(frozen=True)
class _Terms:
    settings: Settings
    kind: Kind | None
    dataset: Dataset | None
    versions: dict[str, str]


@dataclass(frozen=True)
class Order:
    """What all the jobs of a run share. It is sent once, and unpacked once."""

    name: str
    folder: Path
    terms: bytes

    @classmethod
    def of(cls, pipeline: Pipeline, kind: Kind | None, jobs: Sequence[Job]) -> Order:
        settings = replace(pipeline.settings, seed=pipeline.seed)
        terms = _Terms(settings, kind, jobs[0].destination.origin.dataset, _versions())
        return cls(secrets.token_hex(8), Path.cwd(), pickle.dumps(terms))


# Backends are not written for threads, and the working folder belongs to the whole process.
_one_at_a_time = threading.Lock()
_current: dict[str, tuple[Worker, Dataset | None]] = {}


def for_sending(job: Job) -> Job:
    """Without the list of the whole data set, which the order holds."""
    return replace(job, destination=_in_dataset(job.destination, None))


def serve(order: Order, job: Job) -> list[JobResult]:
    try:
        if not order.folder.is_dir():
            raise PrivkitError(
                f"A worker does not see the folder {order.folder}. "
                "Every machine must have the files under the same paths."
            )
        with _one_at_a_time, chdir(order.folder):
            worker, dataset = _worker_for(order)
            # The walks of a video are part of no data set.
            dataset = dataset if job.destination.origin.subject else None
            made = worker.do(replace(job, destination=_in_dataset(job.destination, dataset)))
    except Exception as error:
        return [failure(error, job.destination)]
    return [replace(each, destination=_in_dataset(each.destination, None)) for each in made]


def _worker_for(order: Order) -> tuple[Worker, Dataset | None]:
    if order.name not in _current:
        terms: _Terms = pickle.loads(order.terms)
        for name, own in _versions().items():
            if terms.versions.get(name, own) != own:
                raise PrivkitError(
                    f"A worker has {own}, and this machine {terms.versions[name]}. "
                    "Install the same on both."
                )
        _current.clear()
        worker = Worker(Pipeline(terms.settings, no_progress), terms.kind)
        _current[order.name] = worker, terms.dataset
    return _current[order.name]


def _in_dataset(destination: Destination, dataset: Dataset | None) -> Destination:
    return replace(destination, origin=replace(destination.origin, dataset=dataset))


def _versions() -> dict[str, str]:
    sources = {name: plugin.source for name, plugin in plugins().known.items()}
    return {"": f"privkit {version('privkit')}", **sources}
