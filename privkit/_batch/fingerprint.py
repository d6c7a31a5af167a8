"""What an output depends on besides its input. When any of it changes, it is made again."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import fields
from functools import cache
from importlib.metadata import version

from privkit._batch.known_digests import KnownDigests, stamp_of
from privkit._media.sorts import is_video
from privkit._models.store import in_user_folder
from privkit._output.paths import Destination
from privkit._pipeline.pipeline import Pipeline
from privkit._plugins.discovery import plugins
from privkit._plugins.registry import registry
from privkit._types.clip import Kind
from privkit._types.plan import PlannedInput
from privkit._types.settings import Changes

# The first two count only for those whom they touch, and the rest change how, not what.
_NOT_CONSENT = (
    "others",
    "options",
    "use",
    "preset",
    "seed",
    "look_every",
    "mark_altered",
    "sign_with",
)


class Fingerprints:
    def __init__(self, pipeline: Pipeline, kind: Kind | None, digests: KnownDigests) -> None:
        settings, meanings = pipeline.settings, _meanings(pipeline, digests)
        # Every setting counts unless its field says otherwise, so a new one cannot be forgotten.
        self._settings: dict[Changes, list[object]] = {each: [] for each in Changes}
        for field in fields(settings):
            value = meanings.get(field.name, getattr(settings, field.name))
            self._settings[field.metadata.get(Changes, Changes.OUTPUTS)].append(value)
        self._choices = pipeline.choices
        self._consent = [
            meanings.get(field.name, getattr(settings, field.name))
            for field in fields(settings)
            if field.name not in _NOT_CONSENT
            and field.metadata.get(Changes) != Changes.NOTHING_SEEN
        ]
        self._run = version("privkit"), kind == Kind.SILHOUETTES
        self._has_seed = settings.seed is not None
        self._software = cache(_software)

    def of(self, destination: Destination, digest: bytes, planned: PlannedInput | None) -> bytes:
        """Only someone who has the input can work this out."""
        parts = (
            self._run,
            self._settings[Changes.OUTPUTS],
            self._settings[Changes.VIDEOS] if is_video(destination.source) else None,
            destination.origin.name if self._has_seed else None,
            planned and planned.model_dump_json(exclude={"file"}),
        )
        return hashlib.sha256(digest + ascii(parts).encode()).digest()

    def of_choices(self, planned: PlannedInput | None, *, with_default: bool) -> bytes:
        """The part that says what each person gets. Other models or a new seed leave it alone."""
        choices = self._choices.with_plan(planned) if planned else self._choices
        given = [*choices.numbered.values(), *choices.like.values(), *choices.planned.values()]
        for page in planned.further_pages if planned else ():
            given += self._choices.with_plan(page).planned.values()
        parts = (
            self._consent,
            choices.others if with_default else None,
            choices.options(*given, *[choices.others] * with_default),
            planned and planned.model_dump_json(exclude={"file"}),
        )
        return hashlib.sha256(ascii(parts).encode()).digest()

    def uses_default(self, planned: PlannedInput | None, numbers: Collection[int]) -> bool:
        choices = self._choices.with_plan(planned) if planned else self._choices
        return not numbers or not choices.chosen.issuperset(numbers)

    def software(self, protectors: Iterable[str], backends: Iterable[str]) -> str:
        """The plugins and the models behind these names, as they are now."""
        return self._software(tuple(sorted({*protectors})), tuple(sorted({*backends})))


def _meanings(pipeline: Pipeline, digests: KnownDigests) -> dict[str, object]:
    """For settings that have several spellings, or name files whose content is what counts."""
    choices, loader, settings = pipeline.choices, pipeline.loader, pipeline.settings
    protectors = choices.protectors(*choices.given, (*settings.options,))
    return {
        # Accepting the licences chooses the preset's own models.
        "preset": settings.preset and (settings.preset, settings.accept_licence),
        "sign_with": settings.sign_with and digests.of(settings.sign_with),
        "others": choices.others,
        "people": sorted(choices.numbered.items()),
        "same": [sorted(group) for group in choices.same],
        "person_seeds": sorted(choices.seeds.items()),
        "like": sorted((digests.of(photo) or b"", each) for photo, each in choices.like.items()),
        "options": (
            [(p.options.model_dump_json(), sorted(p.options.model_fields_set)) for p in protectors],
            sorted(digests.of(path) or b"" for path in choices.named_paths()),
        ),
        "use": (
            sorted(loader.named.items()),
            [digests.of(file.path) for _, file in sorted(loader.files.items())],
        ),
    }


def _software(protectors: Iterable[str], backends: Iterable[str]) -> str:
    known = registry()
    owners = [*map(known.protectors.owners.get, protectors)]
    weights: list[object] = []
    for name in backends:
        owners.append(known.backends.owners.get(name))
        for model in known.backends[name].models if name in known.backends else ():
            weights += [model.name, model.revision, *(file.sha256 for file in model.files)]
            if folder := in_user_folder(model):
                stamps = (stamp for file in model.files for stamp in stamp_of(folder / file.name))
                weights += [(changed, size) for _, changed, size, *_ in stamps]
    sources = [(owner, plugins().known[owner].source) if owner else None for owner in owners]
    return hashlib.sha256(ascii((sources, weights)).encode()).hexdigest()
