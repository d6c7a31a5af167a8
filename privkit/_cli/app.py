"""Assembles the command line from the core's commands and the plugins'."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from privkit._cli import models
from privkit._cli.apply import apply
from privkit._cli.audit import audit
from privkit._cli.doctor import doctor
from privkit._cli.list_plugins import list_plugins
from privkit._cli.manifolds import show_manifold
from privkit._cli.people import people
from privkit._cli.terminal import WarningHandler, say_error
from privkit._plugins.discovery import CORE, plugins
from privkit._types.errors import PrivkitError, describe, wants_tracebacks

Command = Callable[..., None]

_CORE_COMMANDS: dict[str, Command] = {
    "people": people,
    "apply": apply,
    "audit": audit,
    "doctor": doctor,
    "plugins": list_plugins,
    "manifold show": show_manifold,
    "models list": models.list_models,
    "models pull": models.pull,
    "models check": models.check,
}
_GROUP_HELP = {
    "": "Hide people in photos, videos and walks, each as they chose, and check the saved file.",
    "body": "Hide whole people.",
    "face": "Hide faces, and leave the rest.",
    "manifold": "The spaces that new faces and bodies come from.",
    "manifold build": "Make a manifold from a folder of pictures.",
    "gait": "Hide whose walk a silhouette sequence shows.",
    "models": "List, download and try out the models.",
}


def build_app() -> typer.Typer:
    logging.getLogger("privkit").handlers = [WarningHandler()]
    tree = _CommandTree()
    tree.root.callback()(_root)
    for words, command in _CORE_COMMANDS.items():
        tree.add(CORE, words, command)
    for owner, arguments in plugins().collect("register_commands"):
        try:
            tree.add(owner, *arguments)
        except Exception as error:
            plugins().warn(owner, f"has a command that is left out: {describe(error)}")
    return tree.root


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"privkit {version('privkit')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def _new_group(help_text: str | None = None) -> typer.Typer:
    # Plain help, because drawing it with rich takes longer than all the rest of starting up.
    return typer.Typer(
        help=help_text,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


class _CommandTree:
    def __init__(self) -> None:
        self.root = _new_group(_GROUP_HELP[""])
        self._groups: dict[tuple[str, ...], typer.Typer] = {(): self.root}
        self._owners: dict[tuple[str, ...], str] = {}

    def add(self, owner: str, words: str, command: Command) -> None:
        path = tuple(words.split())
        for taken, holder in self._owners.items():
            shared = min(len(path), len(taken))
            if path[:shared] == taken[:shared]:
                raise PrivkitError(f"the name '{words}' is already taken by '{holder}'.")
        command = _with_clean_errors(command)
        if owner != CORE:
            # Typer reads signatures only once it runs, when one bad command would stop them all.
            trial = _new_group()
            trial.command()(command)
            typer.main.get_command(trial)
        self._group(path[:-1]).command(path[-1])(command)
        self._owners[path] = owner

    def _group(self, path: tuple[str, ...]) -> typer.Typer:
        if path not in self._groups:
            self._groups[path] = _new_group(_GROUP_HELP.get(" ".join(path)))
            self._group(path[:-1]).add_typer(self._groups[path], name=path[-1])
        return self._groups[path]


def _with_clean_errors(command: Command) -> Command:
    @wraps(command)
    def run(**arguments: Any) -> None:
        try:
            command(**arguments)
        except (PrivkitError, OSError) as error:
            if wants_tracebacks():
                raise
            say_error(str(error))
            raise typer.Exit(error.exit_code if isinstance(error, PrivkitError) else 1) from error

    return run
