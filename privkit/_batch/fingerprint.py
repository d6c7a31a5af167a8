"""What an output depends on besides its input. When any of it changes, the output is outdated."""

import hashlib
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from privkit._batch.known_digests import KnownDigests, stamp_of
from privkit._media.sorts import is_video
from privkit._models.store import in_user_folder
from privkit._output.paths import Destination
from privkit._pipeline.run import Pipeline
from privkit._plugins.discovery import plugins
from privkit._plugins.registry import registry
from privkit._types.clip import Kind
from privkit._types.plan import PlannedInput
from privkit._types.report import Result


class Fingerprints:
    def __init__(self, pipeline: Pipeline, kind: Kind | None, digests: KnownDigests) -> None:
        settings, choices = pipeline.settings, pipeline.choices
        options = [
            each.options for each in choices.protectors(*choices.given, (*settings.options,))
        ]
        self._request = (
            version("privkit"),
            kind == Kind.SILHOUETTES,
            choices.others,
            sorted(choices.numbered.items()),
            sorted((digests.of(photo) or b"", choice) for photo, choice in choices.like.items()),
            [(each.model_dump_json(), sorted(each.model_fields_set)) for each in options],
            sorted(digests.of(path) or b"" for path in choices.named_paths()),
            sorted(pipeline.loader.named.items()),
            *(digests.of(file.path) for _, file in sorted(pipeline.loader.files.items())),
            settings.preset,
            settings.seed,
        )
        self._loader = pipeline.loader
        self._has_seed = settings.seed is not None
        self._for_video = settings.look_every, settings.keep_audio
        self._software: dict[tuple[tuple[str, ...], ...], str] = {}

    def of(self, destination: Destination, digest: bytes, planned: PlannedInput | None) -> bytes:
        """Only someone who has the input can work this out."""
        parts = (
            self._request,
            destination.origin.name if self._has_seed else None,
            self._for_video if is_video(destination.source) else None,
            planned and planned.model_dump_json(exclude={"file"}),
        )
        return hashlib.sha256(digest + ascii(parts).encode()).digest()

    def software(self, results: Iterable[Result]) -> str:
        """The plugins and the user's own weights that took part, as they are now."""
        protectors: set[str] = set()
        backends: set[str] = set()
        for result in results:
            protectors.update(result.options)
            backends.update(each.name for each in result.backends)
        names = tuple(sorted(protectors)), tuple(sorted(backends))
        if names not in self._software:
            self._software[names] = _software(*names) + self._opted_into(backends)
        return self._software[names]

    def _opted_into(self, used: set[str]) -> str:
        """Accepting a licence can put the paper's models in the place of those that were used."""
        roles = (role for role in registry().roles.values() if role.paper_is_opt_in)
        replaced = (role for role in roles if used.issuperset(role.default.split(",")))
        return "".join(r.name for r in replaced if ",".join(self._loader.names(r)) == r.paper)


def _software(protectors: Iterable[str], backends: Iterable[str]) -> str:
    known = registry()
    owners = [*map(known.protectors.owners.get, protectors)]
    weights: list[Path] = []
    for name in backends:
        owners.append(known.backends.owners.get(name))
        for model in known.backends[name].models if name in known.backends else ():
            if folder := in_user_folder(model):
                weights += [folder / file.name for file in model.files]
    sources = [(owner, plugins().known[owner].source) if owner else None for owner in owners]
    changed_and_size = [stamp[1:3] for path in weights for stamp in stamp_of(path)]
    return hashlib.sha256(ascii((sources, changed_and_size)).encode()).hexdigest()
