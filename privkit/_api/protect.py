"""`protect`: files in, files out. Every protecting command is this with different choices."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

from privkit._batch.executors import Executors
from privkit._batch.outputs import unaccounted
from privkit._batch.progress import RunProgress
from privkit._batch.runner import Batch, Run
from privkit._media.labels.labels import refuse_bad_labels
from privkit._media.sorts import is_video
from privkit._output.claims import claiming
from privkit._output.paths import (
    Destination,
    NothingToTakeError,
    StrPath,
    as_paths,
    kind_of,
    pair_media,
    real,
    refuse_clashes,
    sibling,
)
from privkit._output.publish import require_writable
from privkit._output.receipts import is_aid, require_state_folder
from privkit._output.sequence_paths import pair_sequences
from privkit._pipeline.pipeline import Pipeline
from privkit._plans.match_plan import match_inputs
from privkit._plans.opening import open_plan, plan_file
from privkit._report.save import refuse_bad_report, save_report
from privkit._types.clip import Kind
from privkit._types.errors import UsageError
from privkit._types.plan import Plan
from privkit._types.report import Report, Result
from privkit._types.settings import Progress, Settings, no_progress


def protect(
    inputs: StrPath | Sequence[StrPath],
    output: StrPath | None = None,
    *,
    others: str | None = None,
    people: Mapping[int, str] | None = None,
    same: Sequence[Collection[int]] = (),
    like: Mapping[str, str] | Mapping[Path, str] | None = None,
    options: Mapping[str, Mapping[str, object]] | None = None,
    use: Mapping[str, str | Sequence[str]] | None = None,
    preset: str | None = None,
    look_every: int | None = None,
    keep_audio: bool = False,
    keep_credit: bool = False,
    keep_caption: bool = False,
    mark_altered: bool = False,
    sign_with: StrPath | None = None,
    audit: bool = True,
    keep_failed: bool = False,
    allow_empty: bool = False,
    accept_licence: bool = False,
    seed: int | None = None,
    person_seeds: Mapping[int, int] | None = None,
    device: str = "auto",
    offline: bool = False,
    kind: Kind | None = None,
    subject_level: int = 1,
    plan: Plan | StrPath | None = None,
    report: StrPath | None = None,
    preview: StrPath | None = None,
    force: bool = False,
    redo: bool = False,
    only: Collection[StrPath] | None = None,
    finished_only: bool = False,
    set_aside_only: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Progress = no_progress,
    on_result: Callable[[Result], None] | None = None,
    on_set_aside: Callable[[Path, Path], None] | None = None,
) -> Report:
    """Protect photos, videos or silhouette sequences, or folders of them, as the commands do.

    Without `kind`, a folder gives its photos and its videos. A request that cannot be right raises
    `UsageError` before any work. Trouble with one input raises nothing: it is in that input's
    result, and the others go on. Inputs that an earlier call finished are skipped, unless `redo`.
    With `jobs` above 1, a script must call this under `if __name__ == "__main__"`.

    `only` picks some of the files that `inputs` stand for. With `finished_only` nothing is done,
    and the report holds the results that earlier calls left. With `set_aside_only`, outputs with
    outdated choices are moved out of their folder, and nothing is made.
    """
    settings = Settings(
        others=others,
        people=people or {},
        same=same,
        like=like or {},
        options=options or {},
        use=use or {},
        preset=preset,
        subject_level=subject_level,
        look_every=look_every,
        keep_audio=keep_audio,
        keep_credit=keep_credit,
        keep_caption=keep_caption,
        mark_altered=mark_altered,
        sign_with=None if sign_with is None else Path(sign_with),
        audit=audit,
        keep_failed=keep_failed,
        allow_empty=allow_empty,
        accept_licence=accept_licence,
        seed=seed,
        person_seeds=person_seeds or {},
        device=device,
        offline=offline,
    )
    refuse_bad_labels(settings, kind)
    executors = Executors(jobs, scheduler)
    opened, asked = open_plan(plan, settings)
    run_progress = RunProgress(progress)
    pipeline = Pipeline(asked, run_progress.step)
    output = None if output is None else os.fspath(output)
    paths = as_paths(inputs, output)
    if kind not in [None, *Kind]:
        raise UsageError(f"Files can be of the kinds {', '.join(Kind)}, not {kind}.")
    if opened and kind == Kind.SILHOUETTES and not any(entry.frames for entry in opened.inputs):
        raise UsageError("A plan is for photos and videos only.")
    destinations, skipped = _destinations(paths, output, kind, pipeline)
    if only is not None:
        wanted = {*map(Path, only)}
        destinations = [each for each in destinations if each.source in wanted]
        if absent := wanted - {each.source for each in destinations}:
            raise UsageError(f"{min(absent)} is not among the inputs.")
    if opened:
        skipped |= {str(each.source): "a preview" for each in destinations if is_aid(each.source)}
        destinations = [each for each in destinations if str(each.source) not in skipped]
        if not destinations:
            raise UsageError("That is the preview. Give the photo that the plan was made for.")
    report_path, preview_path = (None if path is None else Path(path) for path in (report, preview))
    roots = [Path(output)] if output else [sibling(path, "protected") for path in paths]
    if preview_path:
        _refuse_bad_preview(preview_path, kind, roots)
    also_read = [*pipeline.choices.named_paths(), *plan_file(plan)]
    also_read += filter(None, [settings.sign_with])
    _refuse_bad_files(destinations, also_read, report_path, preview_path, pipeline, force)
    sources = [each.source for each in destinations]
    sources = list(filter(is_video, sources)) if kind == Kind.SILHOUETTES else sources
    planned = match_inputs(opened, sources) if opened else {}
    for entry in (page for each in planned.values() for page in each.pages):
        pipeline.choices.with_plan(entry)
    require_state_folder()

    batch = Batch(
        destinations=destinations,
        planned=planned,
        kind=kind,
        report=report_path,
        preview=preview_path,
        force=force,
        redo=redo,
        on_result=on_result or (lambda result: None),
        on_set_aside=on_set_aside or (lambda source, place: None),
    )
    run = Run(batch, pipeline, executors, run_progress)
    reported = partial(Report, privkit_version=version("privkit"), skipped=skipped)
    if finished_only:
        return reported(results=run.finished())
    written = [*(each.output for each in destinations), *filter(None, (report_path, preview_path))]
    with claiming(written):
        if set_aside_only:
            run.set_aside_outdated()
            return reported(results=[])
        results = run.results()
        account = reported(results=results)
        if only is None and ((output and len(paths) > 1) or any(map(Path.is_dir, paths))):
            account.unaccounted = unaccounted(roots, results, [report_path] if report_path else [])
        if report_path:
            save_report(account, report_path, progress, force=force)
    return account


def _destinations(
    paths: Sequence[Path], output: str | None, kind: Kind | None, pipeline: Pipeline
) -> tuple[list[Destination], dict[str, str]]:
    choices = pipeline.choices
    if kind == Kind.SILHOUETTES:
        if choices.goes_by_numbers and any(map(is_video, paths)):
            raise UsageError("Every walk in a video gets the same choice, so name no people.")
        choices.require_kind(kind)
        return pair_sequences(paths, output, pipeline.settings.subject_level)
    wanted = [kind] if kind else [Kind.PHOTO, Kind.VIDEO]
    taken = [each for each in wanted if choices.take(each)]
    for each in [kind_of(path) for path in paths if not path.is_dir()] + wanted[:1] * (not taken):
        choices.require_kind(each)
    try:
        return pair_media(paths, output, taken)
    except NothingToTakeError:
        for each in wanted:
            choices.require_kind(each)
        raise


def _refuse_bad_preview(preview: Path, kind: Kind | None, roots: Sequence[Path]) -> None:
    if kind != Kind.SILHOUETTES:
        raise UsageError("A preview can be made of silhouettes only.")
    if preview.suffix.lower() != ".gif":
        raise UsageError(f"The preview is a GIF, so give {preview} the suffix .gif.")
    for root in roots:
        if real(root) in real(preview).parents:
            raise UsageError(f"The preview shows the source, so keep it out of the folder {root}.")


def _refuse_bad_files(
    destinations: Sequence[Destination],
    also_read: Sequence[Path],
    report: Path | None,
    preview: Path | None,
    pipeline: Pipeline,
    force: bool,
) -> None:
    settings = pipeline.settings
    if pipeline.choices.goes_by_numbers and len(destinations) > 1:
        raise UsageError(
            "People's numbers belong to one photo or video. Give a single input, or use a plan."
        )
    written = [(each.output, f"the output of {each.source}") for each in destinations]
    if settings.keep_failed:
        written += [(each.failed_output, "a failed output") for each in destinations]
    extras = [(path, f"the {n}") for path, n in ((report, "report"), (preview, "preview")) if path]
    sources = [each.source for each in destinations]
    refuse_clashes(sources, also_read, written + extras)
    if report:
        refuse_bad_report(report, force=force)
    if preview:
        require_writable(preview, force=force)
