"""The model store: it looks in PRIVKIT_MODELS, then in the cache, then downloads."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import shorten

from privkit._models import download, folders
from privkit._types.backend import Model, ModelFile
from privkit._types.errors import ModelAbsentError, ModelError, describe
from privkit._types.file_digest import file_digest
from privkit._types.settings import Progress, no_progress


@dataclass(frozen=True)
class Stored:
    folder: Path
    published: bool | None
    """Whether the files match the published hashes. None if some hash is not known."""


def find(model: Model) -> Path | None:
    """The folder that holds the whole model, if it is on this machine."""
    return in_user_folder(model) or model.folder or _in_cache(model)


def is_accepted(model: Model) -> bool:
    return not model.restricted or _acceptance(model).exists()


@dataclass(frozen=True)
class Store:
    offline: bool = False
    accept_licence: bool = False
    progress: Progress = no_progress
    _unreachable: dict[str, str] = field(default_factory=dict, init=False)
    """By host, the cause. A run waits for each only once."""

    def fetch(self, model: Model) -> Stored:
        self._require_acceptance(model)
        if folder := in_user_folder(model):
            is_stand_in = model.folder is not None and folder != model.folder
            return Stored(folder, not is_stand_in and _verdict(model, _mismatches(model, folder)))
        if model.folder:
            return Stored(model.folder, not _mismatches(model, model.folder))
        folder = _in_cache(model) or self._download(model)
        if damaged := _mismatches(model, folder):
            for path in damaged:
                # The Hugging Face cache holds a link, and the bytes elsewhere.
                path.resolve().unlink()
                path.unlink(missing_ok=True)
            cause = f"{damaged[0].name} did not match its published hash, and was deleted"
            raise _unavailable(model, cause, "Try again, or put")
        return Stored(folder, _verdict(model, damaged))

    def _require_acceptance(self, model: Model) -> None:
        if is_accepted(model):
            return
        if not self.accept_licence:
            raise ModelAbsentError(
                f"Model '{model.name}' is under the licence {model.licence}. "
                "If you agree to its terms, add --accept-licence; once is enough."
            )
        _acceptance(model).parent.mkdir(parents=True, exist_ok=True)
        _acceptance(model).touch()

    def _download(self, model: Model) -> Path:
        if not model.repo and not all(file.url for file in model.files):
            raise _unavailable(model, "it has no download", "Put")
        if self.offline:
            pull = f"Run 'privkit models pull {model.name}' when online, or put"
            raise _unavailable(model, "it is not on this machine, and --offline is set", pull)
        host = download.host_of(model)
        self._require_reachable(model, host)
        try:
            for file in model.files:
                path = self._download_file(model, file)
        except Exception as error:
            if why := download.why_unreachable(error):
                self._unreachable[host] = why
                self._require_reachable(model, host)
            cause = f"the download of {file.name} failed ({shorten(describe(error), 160)})"
            raise _unavailable(model, cause, "Try again, or put") from error
        finally:
            download.drop_archive(_url_cache(model))
        return _folder_of(path, file)

    def _require_reachable(self, model: Model, host: str) -> None:
        if why := self._unreachable.get(host):
            remedy = "Try again when online. To do without downloads, add --offline, or put"
            raise _unavailable(model, f"{host} cannot be reached ({why})", remedy)

    def _download_file(self, model: Model, file: ModelFile) -> Path:
        size = (
            f" ({(file.size or 0) / 1e6:.0f} MB)"
            if (file.size or 0) > 1e6 and not file.zipped
            else ""
        )

        def on_bytes(received: int, total: int) -> None:
            fraction = min(1, received / total) if total else None
            self.progress(f"Downloading {model.name}: {file.name}{size}", fraction)

        on_bytes(0, 0)
        if model.repo:
            return download.from_hub(model, file, on_bytes)
        return download.from_url(file, _url_cache(model), on_bytes)


def _holds(folder: Path, model: Model) -> bool:
    return all((folder / file.name).is_file() for file in model.files)


def in_user_folder(model: Model) -> Path | None:
    root = folders.user_models()
    if root is None:
        return None
    places = [root / model.name, root] if len(model.files) == 1 else [root / model.name]
    return next((place for place in places if _holds(place, model)), None)


def _in_cache(model: Model) -> Path | None:
    folders = _snapshots(model) if model.repo else [_url_cache(model)]
    return next((folder for folder in folders if _holds(folder, model)), None)


def _snapshots(model: Model) -> list[Path]:
    """Unpinned, any will do: another model of the repository may have moved its `main` since."""
    from huggingface_hub import constants, try_to_load_from_cache

    first, repo = model.files[0], model.repo or ""
    path = try_to_load_from_cache(repo, first.name, revision=model.revision)
    named = [_folder_of(Path(path), first)] if isinstance(path, str) else []
    cached = Path(constants.HF_HUB_CACHE, f"models--{repo.replace('/', '--')}", "snapshots")
    return named if model.revision else [*named, *sorted(cached.glob("*"))]


def _url_cache(model: Model) -> Path:
    return folders.cache() / "models" / model.name


def _folder_of(path: Path, file: ModelFile) -> Path:
    return path.parents[file.name.count("/")]


def _acceptance(model: Model) -> Path:
    """Named for the terms too, so that changed terms are asked about again."""
    return folders.state() / "licences" / re.sub(r"[^\w.-]", "_", f"{model.name}.{model.licence}")


def _mismatches(model: Model, folder: Path) -> list[Path]:
    expected = {folder / file.name: file.sha256 for file in model.files if file.sha256}
    return [path for path, sha256 in expected.items() if file_digest(path) != sha256]


def _verdict(model: Model, mismatches: list[Path]) -> bool | None:
    if mismatches:
        return False
    return True if all(file.sha256 for file in model.files) else None


def _unavailable(model: Model, cause: str, remedy: str) -> ModelError:
    names = ", ".join(file.name for file in model.files)
    folder = (folders.user_models() or Path("$PRIVKIT_MODELS")) / model.name
    return ModelAbsentError(
        f"Model '{model.name}' is not available: {cause}. {remedy} {names} in {folder}."
    )
