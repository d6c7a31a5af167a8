"""The interface that every way of hiding people implements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from enum import IntEnum
from typing import Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from privkit._types.backend import Backends, Role
from privkit._types.clip import Clip, Frame, Kind, Pixels
from privkit._types.dataset import Dataset
from privkit._types.person import Person, Sighting, sightings_in


class Stage(IntEnum):
    """Protectors run in this order, and by name within a stage."""

    ERASE = 10
    BODY = 20
    FACE = 30
    PERTURB = 40
    """Changes that people are not meant to see. Last, because any later edit destroys them."""


class Options(BaseModel):
    """A protector's options, as pydantic fields with defaults. Unknown names are refused."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


class Task(Protocol):
    """What the engine hands to a protector."""

    @property
    def clip(self) -> Clip:
        """The frames to work on, as earlier protectors left them."""

    @property
    def original(self) -> Clip:
        """The input. Pixels copied from here would undo earlier protectors' work."""

    @property
    def people(self) -> Sequence[Person]:
        """Everyone assigned to this protector."""

    @property
    def everyone(self) -> Sequence[Person]:
        """Everyone who was found, whatever their choice."""

    @property
    def backends(self) -> Backends: ...

    @property
    def rng(self) -> np.random.Generator:
        """Draw all randomness from here, so that `--seed` repeats the output."""

    @property
    def person_seeds(self) -> Mapping[int, int]:
        """By number, for those whom the user gave a seed. Draw their look from it alone.

        It does not depend on the file or on `--seed`, so that someone looks the same in every clip.
        """

    @property
    def attempt(self) -> int:
        """From 0. Later attempts follow a failed audit, and have another `rng`."""

    @property
    def failed_before(self) -> Set[int]:
        """The numbers of those for whom an earlier attempt failed a required check."""

    @property
    def dataset(self) -> Dataset | None:
        """For silhouettes on disk: every sequence of this run."""

    @property
    def subject(self) -> str | None:
        """This sequence's key in `dataset.subjects`."""

    @property
    def subject_rng(self) -> np.random.Generator:
        """Randomness that starts the same for all of a subject's sequences in this run."""

    def kept_pixels(self, index: int) -> NDArray[np.bool_]:
        """Where, in a frame, the engine will put kept people's pixels back."""

    def hand_on(
        self,
        person: Person,
        to: str,
        reason: str,
        *,
        also: bool = False,
        frames: Iterable[int] | None = None,
    ) -> None:
        """Have another protector treat this person, in all their frames or in some.

        Its promise takes the place of ours for them, or with `also` is checked as well.
        """

    def notice(self, text: str) -> None:
        """Tell the user something. It also goes into the report."""

    def warn(self, text: str) -> None:
        """Say that someone gets less than was chosen. The verdict begins with this sentence."""

    def progress(self, text: str, fraction: float | None = None) -> None:
        """Say what is going on, and perhaps how much of it is done, from 0 to 1."""


class Protector(ABC):
    """A way to hide people. The first line of a subclass's docstring describes it to users."""

    name: ClassVar[str]
    Options: ClassVar[type[Options]] = Options
    paper_options: ClassVar[Mapping[str, object]] = {}
    """The options that `--preset paper` sets."""

    label: str = ""
    """The choice in plain words, such as "Mask my face". Without one, users see the name."""
    stage: Stage = Stage.BODY
    kinds: Set[Kind] = frozenset({Kind.PHOTO, Kind.VIDEO})
    needs_masks: bool = True
    needs_faces: bool = False
    """True if it cannot do without the face finder."""
    needs_bodies: bool = True
    """False for a face method. Where no choice needs bodies, each face is a person of its own."""
    needs_exact_masks: bool = False
    """True if, in a video, its people are to be outlined in every frame, which is slow."""
    needs_landmarks: bool = False
    """True if its people's sightings are to have `landmarks`."""
    draws_over: str | None = None
    """A protector of an earlier stage that treats the same people first.

    Its promise is judged on the frames as it left them.
    """
    leaves_nobody: bool = False
    """True if nothing is left for another protector to work on. Only a perturbation may join it."""
    promise: Sequence[str] = ("detail-removed",)
    """The names of the checks that the audit runs on this protector's people."""
    draws_looks: bool = False
    """True if a person's seed chooses their new look. The review page then offers another."""
    model_roles: Sequence[Role[Any]] = ()
    """The roles that it and its checks ask for, by which `privkit doctor` tells if it can run."""
    attempts: int = 1
    """How often to try, while a required check fails, before the output is withheld."""
    caveat: str = ""
    """What this does not guard against. It is printed with the verdict, and is in the report."""

    def __init__(self, options: Any = None) -> None:
        self.options: Any = self.Options() if options is None else options

    def prepare_for(self, kind: Kind) -> None:  # noqa: B027
        """Called once the kind of clip is known, to set any attribute that depends on it."""

    def fetch_models(self, backends: Backends) -> None:  # noqa: B027
        """Called before anyone is searched for, so that a run without weights stops early."""

    @abstractmethod
    def protect(self, task: Task) -> Iterable[Frame]:
        """Yield each frame of `task.clip`, in order, with all of `task.people` treated."""


class FrameProtector(Protector):
    """A protector that looks at one frame at a time."""

    @abstractmethod
    def protect_frame(self, pixels: Pixels, people: Sequence[Sighting], task: Task) -> Pixels:
        """Treat the people in one frame. `pixels` is a copy, so edit it and return it."""

    def protect(self, task: Task) -> Iterator[Frame]:
        for frame in task.clip:
            if people := sightings_in(task.people, frame.index):
                yield frame.with_pixels(self.protect_frame(frame.pixels.copy(), people, task))
            else:
                yield frame
