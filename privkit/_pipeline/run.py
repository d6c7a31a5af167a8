"""One input from its clip to a judged output. Files and arrays both come this way."""

import hashlib
import secrets
from dataclasses import dataclass, field, replace

from privkit._audit.evaluate import audit
from privkit._audit.second_search import Sweep, choice_for, strays_of, sweep
from privkit._media.medium import Medium, Saved
from privkit._models.backend_session import BackendSession
from privkit._models.loader import Loaded, Loader
from privkit._people.choices import Choices
from privkit._people.find import gather_cast
from privkit._people.likeness import read_references
from privkit._protect.apply import Seeds, Treatment
from privkit._report.records import account_for, nobody_found
from privkit._types.clip import Clip, Kind
from privkit._types.dataset import Origin
from privkit._types.errors import blamed_on
from privkit._types.plan import PlannedInput
from privkit._types.protector import Stage
from privkit._types.report import Result, Status
from privkit._types.settings import Progress, Settings


@dataclass(frozen=True)
class ResumeInfo:
    """What a later run has to know about how a result came about."""

    drew_at_random: bool = False
    drew_for_subject: bool = False
    needed_allow_empty: bool = False
    can_be_audited_later: bool = False


@dataclass(frozen=True)
class Outcome:
    result: Result
    saved: Saved | None
    traits: ResumeInfo = field(default_factory=ResumeInfo)


class Pipeline:
    """Serves one run. Making it checks the settings."""

    def __init__(self, settings: Settings, progress: Progress) -> None:
        self.settings = settings
        self.progress = progress
        self.choices = Choices(settings)
        self.loader = Loader(settings, progress)
        self.references = read_references(self.choices.like, BackendSession(self.loader))
        self.seed = secrets.randbits(128) if settings.seed is None else settings.seed

    def run(self, medium: Medium, origin: Origin, planned: PlannedInput | None = None) -> Outcome:
        seeds = Seeds(self._derive(origin.name), self._derive(f"/{origin.subject}"))
        return _Job(self, medium, origin, planned, seeds).run()

    def audit(
        self,
        medium: Medium,
        saved: Saved,
        earlier: Result,
        origin: Origin,
        planned: PlannedInput | None,
    ) -> Result:
        """For an output that a run with these settings made without the audit."""
        return _Job(self, medium, origin, planned, Seeds(0, 0)).audit(saved, earlier)

    def _derive(self, name: str) -> int:
        text = f"{self.seed}/{name}"
        return int.from_bytes(hashlib.sha256(text.encode(errors="backslashreplace")).digest())


class _Job:
    def __init__(
        self,
        pipeline: Pipeline,
        medium: Medium,
        origin: Origin,
        planned: PlannedInput | None,
        seeds: Seeds,
    ) -> None:
        self._settings, self._progress = pipeline.settings, pipeline.progress
        self._choices = pipeline.choices.for_kind(medium.clip.kind)
        self._medium = medium
        self._seeds = seeds
        self._making, self._auditing = (
            BackendSession(pipeline.loader),
            BackendSession(pipeline.loader),
        )
        for protector in self._choices.protectors(*self._choices.given):
            with blamed_on(f"Protector '{protector.name}'"):
                protector.fetch_models(self._making)
        self._cast = gather_cast(
            medium.clip,
            origin,
            planned,
            self._choices,
            self._making,
            self._progress,
            pipeline.references,
        )
        self._sweeps = self._settings.audit and medium.clip.kind != Kind.SILHOUETTES

    def run(self) -> Outcome:
        chosen = {name for choice in self._cast.choices.values() for name in choice}
        attempts = max((self._choices.protector(name).attempts for name in chosen), default=1)
        outcome = self._attempt()
        for attempt in range(1, attempts):
            if outcome.result.status == Status.WITHHELD:
                failed = (c.person for c in outcome.result.checks if c.required and not c.passed)
                failed_before = self._seeds.failed_before.union(filter(None, failed))
                self._seeds = replace(self._seeds, attempt=attempt, failed_before=failed_before)
                outcome = self._attempt()
                outcome.result.notices.append(
                    f"This is attempt {attempt + 1}, after a failed audit."
                )
        return outcome

    def audit(self, saved: Saved, earlier: Result) -> Result:
        cast, making, auditing = self._cast, self._making, self._auditing
        for backend in earlier.backends:
            making.used.setdefault(backend.name, Loaded(None, tuple(backend.models)))
        treatment = Treatment(cast, self._choices, making, self._seeds, self._progress)
        treatment.take_as_done()
        findings = audit(cast, treatment, saved, None, auditing, self._progress)
        findings += [each.finding("in the output") for each in self._sweep(saved.clip)]
        result = account_for(cast, treatment, findings, making, auditing)
        result.notices = list(dict.fromkeys([*earlier.notices, *result.notices]))
        return result

    def _attempt(self) -> Outcome:
        treatment, saved, sweeps = self._treat_visibly()
        if strays := strays_of(sweeps):
            chosen = [choice_for(person, self._cast, self._choices) for person in strays]
            for person, choice in zip(strays, chosen, strict=True):
                self._cast.add(person, choice, "sweep")
            treatment, saved, sweeps = self._treat_visibly()
        if not self._cast.people and not self._settings.allow_empty:
            return Outcome(nobody_found(self._cast, self._making, self._auditing), None)

        visible = None
        if saved is None:
            visible = treatment.clip
            treatment.run(through=Stage.PERTURB)
            saved = self._medium.save(treatment.clip, visible)
        findings = None
        if self._settings.audit:
            findings = audit(self._cast, treatment, saved, visible, self._auditing, self._progress)
            where = "before the perturbation" if visible else "in the output"
            findings += [each.finding(where) for each in sweeps]
        result = account_for(self._cast, treatment, findings, self._making, self._auditing)
        result.notices += saved.notices
        traits = ResumeInfo(
            drew_at_random=treatment.drew_at_random,
            drew_for_subject=treatment.drew_for_subject,
            needed_allow_empty=not self._cast.people,
            can_be_audited_later=treatment.shows_in_the_file,
        )
        return Outcome(result, saved, traits)

    def _treat_visibly(self) -> tuple[Treatment, Saved | None, list[Sweep]]:
        """Run all but the perturbation, and sweep the result.

        A perturbation blinds the finder, so where one is still to come, the sweep looks at the
        frames before it, and nothing is saved yet.
        """
        treatment = Treatment(self._cast, self._choices, self._making, self._seeds, self._progress)
        treatment.run(through=Stage.FACE)
        saved = self._medium.save(treatment.clip, treatment.clip) if treatment.is_finished else None
        return treatment, saved, self._sweep(saved.clip if saved else treatment.clip)

    def _sweep(self, output: Clip) -> list[Sweep]:
        if not self._sweeps:
            return []
        return sweep(self._auditing, output, self._cast, self._choices, self._progress)
