"""Roles, the backends that fill them, and the weights that backends need."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

if TYPE_CHECKING:
    import torch

    from privkit._types.clip import Pixels

T = TypeVar("T")


@dataclass(frozen=True)
class ModelFile:
    name: str
    sha256: str | None = None
    size: int | None = None
    url: str | None = None
    """Where to download it, unless the model has a `repo`."""
    zipped: bool = False
    """True if `url` is a zip archive that holds a file of this name."""


@dataclass(frozen=True)
class Model:
    """Weights, as the model store knows them. With no `repo` or `url`, the user supplies them."""

    name: str
    files: tuple[ModelFile, ...]
    _: KW_ONLY
    licence: str
    restricted: bool = False
    """True for non-commercial or AGPL terms, which the user has to accept once."""
    repo: str | None = None
    """An id on huggingface.co."""
    revision: str | None = None
    folder: Path | None = None
    """Where its files are, if they ship inside a plugin."""


class Setup(Protocol):
    """What a backend is loaded with."""

    @property
    def folders(self) -> Mapping[str, Path]:
        """For each of the backend's models, by name, the folder that holds its files."""

    @property
    def device(self) -> torch.device: ...

    @property
    def fast_dtype(self) -> torch.dtype:
        """A 16-bit type where the device has hardware for one, otherwise float32."""


@dataclass(frozen=True, eq=False)
class Role(Generic[T]):
    """A job for a model. `T` is the interface that its backends offer."""

    name: str
    _: KW_ONLY
    default: str
    """A backend's name, or for a role with `many` several, joined by commas."""
    paper: str | None = None
    """The backend under `--preset paper`, if it is not the default."""
    paper_is_opt_in: bool = False
    """True if the preset keeps the default, with a notice, until that one's licence is accepted."""
    fallback: str | None = None
    """Stands in, with a notice, if the default is not available. It must hide no less."""
    without: str | None = None
    """For a role that `Backends.optional` is asked for: what goes undone if it cannot be had."""
    on_demand: bool = False
    """True if `privkit models pull` should fetch its default only when that is named."""
    many: bool = False
    """Whether the user may name several backends at once."""
    probe: Callable[[T, Pixels], str] | None = None
    """For `privkit models check`: runs a backend on a photo of one person, says what came out."""
    from_file: Callable[[Path, Mapping[str, str], Setup], T] | None = None
    """Opens what `--use ROLE=FILE:KEY=VALUE` names, or raises `ModelError` if it does not fit."""
    contract: Mapping[str, Callable[..., Any]] | None = None
    """A rule for each method or attribute whose result is checked, by name.

    A method's rule gets the method and then its arguments, and an attribute's gets its value. It
    returns what the caller is to have, or raises `ContractError`.
    """
    follows: Role[T] | None = None
    """A role with the same interface. What the user or the preset names for it serves here too."""


@dataclass(frozen=True, eq=False)
class Backend:
    """A named way to fill roles. `load` runs on first use, so import heavy things inside it."""

    name: str
    _: KW_ONLY
    roles: tuple[Role[Any], ...]
    load: Callable[[Setup], object]
    models: tuple[Model, ...] = ()
    summary: str = ""
    packages: tuple[str, ...] = ()
    """Optional packages that it imports. Their lack stops a run before any download."""
    extra: str | None = None
    """The extra of privkit that installs them."""


class Backends(Protocol):
    """The backends that the user chose, loaded when first asked for."""

    def get(self, role: Role[T]) -> T:
        """The backend for a role, behind a stand-in that holds it to the role's contract.

        The stand-in passes `isinstance` and `==` as the backend does, and has all its attributes.
        """

    def optional(self, role: Role[T]) -> T | None:
        """As `get`, but None, with a notice, if the role's default cannot be had.

        A backend that the user named is never passed over, and nor are weights that do not load.
        """

    def fetch(self, *roles: Role[Any]) -> None:
        """Download what these roles need. The error names all that is absent.

        Nothing is loaded, except a file that the user named, to see that it fits its role.
        """

    def name(self, role: Role[Any]) -> str:
        """The name of the backend that `get` gives, for `Measurement.backend`."""

    def all(self, role: Role[T]) -> dict[str, T]:
        """Every backend named for a role, by name."""

    def each_optional(self, role: Role[T]) -> dict[str, T | None]:
        """As `all`, but None, with a notice, for a default that cannot be loaded."""
