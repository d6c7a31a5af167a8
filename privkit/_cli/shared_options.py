"""The options that every protecting command shares, and running such a command."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import typer

from privkit._cli import flags, parsing
from privkit._cli.flags import flag, valued
from privkit._cli.terminal import progress_display
from privkit._types.errors import PrivkitError, UsageError
from privkit._types.settings import KEEP

# Kept free, so that making one of them a shared option breaks no plugin's command.
_RESERVED = {"except_like", "like", "others", "person", "plan"}
# Never reserved, so a plugin's option of this name takes the shared one's place.
_YIELDED = {
    *("look_every", "person_seed", "redo", "same", "subject_level"),
    *("keep_credit", "keep_caption", "mark_altered", "sign_with"),
}


@dataclass(frozen=True)
class Request:
    """What a command asks of the engine, besides the shared options."""

    others: str | None
    people: Mapping[int, str] = field(default_factory=dict)
    options: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    kind: str | None = None
    preview: Path | None = None
    plan: Path | None = None
    like: Mapping[str, str] = field(default_factory=dict)
    subject_level: int = 1


def _run(
    request: Request,
    inputs: flags.Inputs,
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A file, whose suffix picks the format, or a folder. "
            "Default: NAME.protected.EXT beside the input.",
        ),
    ] = None,
    same: flags.Same = None,
    use: flags.Use = None,
    set_: flags.Set = None,
    preset: flags.Preset = None,
    report: flags.ReportFile = None,
    look_every: flags.LookEvery = None,
    keep_audio: Annotated[
        bool, flag("--keep-audio", "Copy a video's sound. Voices identify people.")
    ] = False,
    keep_credit: Annotated[
        bool, flag("--keep-credit", "Keep the creator, the copyright and the credit line.")
    ] = False,
    keep_caption: Annotated[
        bool, flag("--keep-caption", "Keep the caption, which may name people.")
    ] = False,
    mark_altered: Annotated[
        bool, flag("--mark-altered", "Tag the output as altered, in the way that IPTC defines.")
    ] = False,
    sign_with: Annotated[
        Path | None,
        valued("--sign-with", "KEY.pem", "Add a C2PA manifest that says the output is altered."),
    ] = None,
    keep_failed: Annotated[
        bool,
        flag("--keep-failed", "Save a withheld output as OUT.failed.EXT, or under OUT.failed/."),
    ] = False,
    no_audit: Annotated[bool, flag("--no-audit", "Skip the checks and the second search.")] = False,
    allow_empty: Annotated[
        bool, flag("--allow-empty", "Write inputs in which nobody was found.")
    ] = False,
    accept_licence: flags.AcceptLicence = False,
    seed: Annotated[
        int | None, valued("--seed", "N", "Repeatable output. Whoever knows N can replay it.")
    ] = None,
    person_seed: Annotated[
        list[str] | None,
        valued("--person-seed", "N=SEED", "Choose person N's new look. It holds in every file."),
    ] = None,
    force: flags.Force = False,
    redo: Annotated[
        bool, flag("--redo", "Also do the inputs that an earlier run finished.")
    ] = False,
    jobs: Annotated[int, valued("--jobs", "N", "Work in N processes, each with its models.")] = 1,
    scheduler: Annotated[
        str | None,
        valued("--scheduler", "ADDRESS", "Work on a Dask cluster that shares the files."),
    ] = None,
    device: flags.Device = "auto",
    offline: flags.Offline = False,
    quiet: flags.Quiet = False,
) -> None:
    from privkit._api.protect import protect
    from privkit._cli.summary import Summary
    from privkit._types.clip import Kind

    summary = Summary(quiet=quiet)
    with summary.resumable(), progress_display(quiet=quiet) as progress:
        account = protect(
            inputs,
            output,
            kind=Kind(request.kind) if request.kind else None,
            subject_level=request.subject_level,
            plan=request.plan,
            report=report,
            preview=request.preview,
            force=force,
            redo=redo,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            on_result=summary.show_result,
            others=request.others,
            people=request.people,
            same=parsing.same(same or []),
            like=request.like,
            use=parsing.parse_use(use),
            options=parsing.parse_set(set_, request.options),
            preset=preset,
            look_every=look_every,
            keep_audio=keep_audio,
            keep_credit=keep_credit,
            keep_caption=keep_caption,
            mark_altered=mark_altered,
            sign_with=sign_with,
            audit=not no_audit,
            keep_failed=keep_failed,
            allow_empty=allow_empty,
            accept_licence=accept_licence,
            seed=seed,
            person_seeds=parsing.person_seeds(person_seed or []),
            device=device,
            offline=offline,
        )
    summary.show_totals(account)
    raise typer.Exit(account.exit_code)


SHARED_OPTIONS = frozenset(inspect.signature(_run).parameters) - {"request", "inputs"}


@dataclass(frozen=True)
class Method:
    """What a single-method command does: a protector's name, and options from its own flags."""

    protector: str
    options: Mapping[str, object] = field(default_factory=dict)
    """Options whose value is None are left to `--set`, the preset or their default."""


def _given_options(method: Method) -> dict[str, dict[str, object]]:
    given = {key: value for key, value in method.options.items() if value is not None}
    return {method.protector: given}


def _select(
    method: Method,
    only: Annotated[
        list[int] | None, valued("--only", "N", "Treat this person, and keep everyone else.")
    ] = None,
    except_: Annotated[list[int] | None, valued("--except", "N", "Keep this person.")] = None,
    except_like: Annotated[
        list[str] | None,
        valued("--except-like", "PHOTO", "Keep the person whose face is in this photo."),
    ] = None,
) -> Request:
    if only and (except_ or except_like):
        other = "--except" if except_ else "--except-like"
        raise UsageError(f"Give either --only or {other}, not both.")
    name, options = method.protector, _given_options(method)
    if only:
        return Request(KEEP, dict.fromkeys(only, name), options)
    like = dict.fromkeys(except_like or [], KEEP)
    return Request(name, dict.fromkeys(except_ or [], KEEP), options, like=like)


def _on_sequences(
    method: Method,
    preview: Annotated[
        Path | None,
        valued("--preview", "FILE.gif", "Animate the first source, result and difference."),
    ] = None,
    subject_level: Annotated[
        int, valued("--subject-level", "N", "Which level of folders is the subject. Default: 1.")
    ] = 1,
    plan: flags.PlanFile = None,
) -> Request:
    options = _given_options(method)
    return Request(
        method.protector, {}, options, "silhouettes", preview, plan, subject_level=subject_level
    )


def chain(first: Callable[..., Any], second: Callable[..., Any]) -> Callable[..., Any]:
    """One function with the options of both, which feeds the first's result to the second."""
    own = inspect.signature(first, eval_str=True).parameters
    _, *added = inspect.signature(second).parameters.values()
    added = [each for each in added if each.name not in own]
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in [*own.values(), *added]]

    def chained(**arguments: Any) -> Any:
        return second(first(**{name: arguments.pop(name) for name in own}), **arguments)

    chained.__doc__ = first.__doc__
    chained.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    chained.__annotations__ = {each.name: each.annotation for each in parameters}
    return chained


def request_command(function: Callable[..., Request]) -> Callable[..., None]:
    return chain(function, _run)


def method_command(function: Callable[..., Method]) -> Callable[..., None]:
    """Make a whole command from a function that maps its own Typer options to a `Method`.

    The command also takes the inputs and the shared options, runs the job and prints the audit.
    """
    return _command(function, _select)


def sequence_command(function: Callable[..., Method]) -> Callable[..., None]:
    """As `method_command`, for silhouette sequences: with `--preview`, and no choice of people."""
    return _command(function, _on_sequences)


def _command(
    function: Callable[..., Method], middle: Callable[..., Request]
) -> Callable[..., None]:
    own, *shared = ([*inspect.signature(each).parameters] for each in (function, middle, _run))
    if taken := _RESERVED.union(*(names[1:] for names in shared)).intersection(own) - _YIELDED:
        raise PrivkitError(
            f"the option '{min(taken)}' of {function.__name__} is one of privkit's own."
        )
    return request_command(chain(function, middle))
