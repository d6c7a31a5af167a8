"""`privkit models list | pull | check`."""

from __future__ import annotations

from collections.abc import Iterable
from importlib.resources import files
from typing import TYPE_CHECKING, Annotated, Any

import typer

from privkit._cli.flags import AcceptLicence, Device, Offline
from privkit._cli.terminal import aligned, progress_display, say, say_error
from privkit._types.errors import PrivkitError, blamed_on, unknown

if TYPE_CHECKING:
    from privkit._models.loader import Loaded
    from privkit._types.backend import Backend, Role

Names = Annotated[
    list[str] | None,
    typer.Argument(metavar="NAME", help="Models or backends, from 'privkit models list'."),
]


def list_models() -> None:
    """Show each model's size and licence, and where it is on this machine."""
    from privkit._models import store
    from privkit._plugins.registry import registry

    rows = [["MODEL", "BACKEND", "SIZE", "LICENCE", "WHERE"]]
    for name, model in registry().models.items():
        users = [each.name for each in registry().backends.values() if model in each.models]
        folder = store.find(model)
        sizes = [
            (folder / file.name).stat().st_size if folder else file.size or 0
            for file in model.files
        ]
        rows.append(
            [
                name,
                ", ".join(users),
                f"{sum(sizes) / 1e6:.1f} MB" if all(sizes) else "?",
                model.licence + ("" if store.is_accepted(model) else " (not accepted)"),
                str(folder or "not downloaded"),
            ]
        )
    for line in aligned(rows):
        say(line, stderr=False)


def pull(names: Names = None, accept_licence: AcceptLicence = False) -> None:
    """Download models and verify them. With no name, those that most commands need."""
    from privkit._models.store import Store
    from privkit._plugins.registry import registry

    roles = registry().roles.values()
    defaults = [name for role in roles if not role.on_demand for name in role.default.split(",")]
    meanwhile = {} if names else {role.default: _doing_without(role) for role in roles}
    backends = _backends(names or [name for name in defaults if name in registry().backends])
    users = {model: backend.name for backend in backends for model in backend.models}
    failed = False
    with progress_display() as progress:
        store = Store(accept_licence=accept_licence, progress=progress)
        for model, user in users.items():
            try:
                stored = store.fetch(model)
                say(f"{model.name}: {stored.folder} ({_PROVENANCE[stored.published]})")
            except PrivkitError as error:
                if consequence := meanwhile.get(user):
                    say(f"Warning: {error} Until then, {consequence}.", "yellow")
                else:
                    say_error(str(error))
                    failed = True
    raise typer.Exit(int(failed))


def _doing_without(role: Role[Any]) -> str | None:
    if role.fallback:
        return f"{role.fallback} stands in"
    return f"there is no {role.name}" if role.without else None


def check(
    names: Names = None,
    accept_licence: AcceptLicence = False,
    device: Device = "auto",
    offline: Offline = False,
) -> None:
    """Run backends on a sample photo. With no name, all whose models are on this machine."""
    from privkit._models import store
    from privkit._models.loader import Loader
    from privkit._plugins.registry import registry
    from privkit._types.settings import Settings

    present = [
        backend
        for backend in registry().backends.values()
        if all(store.find(model) for model in backend.models)
    ]
    for backend in [] if names or accept_licence else list(present):
        if not all(map(store.is_accepted, backend.models)):
            say(f"Skipped {backend.name}, which needs --accept-licence.")
            present.remove(backend)
    backends = _backends(names) if names else present
    if not backends:
        raise PrivkitError("No model is on this machine yet. Run 'privkit models pull'.")
    settings = Settings(accept_licence=accept_licence, device=device, offline=offline)
    failed = False
    with progress_display() as progress:
        loader = Loader(settings, progress)
        for backend in backends:
            try:
                _probe(backend, loader.load(backend.name))
            except PrivkitError as error:
                say_error(str(error))
                failed = True
    raise typer.Exit(int(failed))


_PROVENANCE = {
    True: "matches the published hashes",
    False: "not the published files",
    None: "no hash is known for it",
}


def _probe(backend: Backend, loaded: Loaded) -> None:
    from privkit._media.photos.read_photo import decode_photo
    from privkit._models.checked import checked

    with files("privkit").joinpath("sample.jpg").open("rb") as file:
        sample = decode_photo(file).pixels
    for model in loaded.models:
        say(f"{model.name}: {_PROVENANCE[model.published_weights]}", stderr=False)
    for role in backend.roles:
        instance = checked(loaded.instance, role, backend.name)
        with blamed_on(f"{backend.name} as {role.name}"):
            outcome = role.probe(instance, sample) if role.probe else "loads"
        say(f"{backend.name} as {role.name}: {outcome}", stderr=False)


def _backends(names: Iterable[str]) -> list[Backend]:
    """The backends that have one of these names, or a model with one."""
    from privkit._plugins.registry import registry

    chosen: list[Backend] = []
    for name in names:
        matches = [
            backend
            for backend in registry().backends.values()
            if name in (backend.name, *(model.name for model in backend.models))
        ]
        if not matches:
            raise unknown("model", name, {*registry().models, *registry().backends})
        chosen += matches
    return list(dict.fromkeys(chosen))
