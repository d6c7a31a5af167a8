"""The command line as a page of the manual. `make docs` saves it as docs/reference.md."""

import inspect
import re
from collections.abc import Iterator, Sequence
from typing import Any

import typer

from privkit._cli.app import build_app
from privkit._cli.shared_options import SHARED_OPTIONS

_INTRODUCTION = """\
# Command reference

`make docs` writes this page from the same texts as `--help`. [Using the commands](commands.md) has
examples and the exit codes.
"""


def commands() -> dict[str, Any]:
    """Each of Typer's commands by its words, such as 'body remove'."""

    def leaves(group: Any, words: str) -> Iterator[tuple[str, Any]]:
        for name, command in group.commands.items():
            if hasattr(command, "commands"):
                yield from leaves(command, f"{words}{name} ")
            else:
                yield words + name, command

    return dict(sorted(leaves(typer.main.get_command(build_app()), "")))


def reference() -> str:
    everything = commands()
    shared = [each for each in everything["apply"].params if each.name in SHARED_OPTIONS]
    index = [
        (f"[`{words}`](#privkit-{words.replace(' ', '-')})", _paragraphs(command)[0])
        for words, command in everything.items()
    ]
    parts = [_INTRODUCTION, _table(("Command", "What it does"), index)]
    for words, command in everything.items():
        parts += _section(words, command, list(map(_row, shared)))
    return "\n".join([*parts, "## Shared options\n", _options_table(shared)])


def _section(words: str, command: Any, shared: Sequence[tuple[str, str]]) -> Iterator[str]:
    visible = [each for each in command.params if not each.hidden]
    arguments = [each for each in visible if _is_argument(each)]
    usage = " ".join(["privkit", words, *map(_term, arguments)])
    yield f"## privkit {words}\n"
    yield f"`{usage}`\n"
    yield from (f"{_as_markdown(paragraph)}\n" for paragraph in _paragraphs(command))
    options = [each for each in visible if not _is_argument(each)]
    own = [each for each in options if _row(each) not in shared]
    if described := [*(each for each in arguments if each.help), *own]:
        yield _options_table(described)
    common = [f"`{each.opts[0]}`" for each in options if each not in own]
    if len(common) == len(shared):
        yield "It takes all the [shared options](#shared-options).\n"
    elif common:
        yield f"Of the [shared options](#shared-options), it takes {', '.join(common)}.\n"


def _paragraphs(command: Any) -> list[str]:
    return [" ".join(each.split()) for each in inspect.cleandoc(command.help or "").split("\n\n")]


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def _term(parameter: Any) -> str:
    """Not in Typer's own spelling, which changes between its releases."""
    if _is_argument(parameter):
        name = str(parameter.metavar or parameter.name.upper()) + "..." * (parameter.nargs != 1)
        return name if parameter.required else f"[{name}]"
    names = ", ".join(sorted([*parameter.opts, *parameter.secondary_opts], key=len))
    if parameter.is_flag:
        return names
    shown, _ = parameter.get_help_record(typer.Context(typer.core.TyperCommand("")))
    choices = re.search(r"[\w-]+(\|[\w-]+)+", shown)
    return f"{names} {parameter.metavar or (choices[0] if choices else 'VALUE')}"


def _row(parameter: Any) -> tuple[str, str]:
    meaning = [" ".join((parameter.help or "").split())]
    if not _is_argument(parameter):
        has_default = parameter.default is not None and not parameter.is_flag
        meaning += [f"Default: `{parameter.default}`."] * (has_default and parameter.show_default)
        meaning += ["Required."] * parameter.required + ["Can be repeated."] * parameter.multiple
    return f"`{_term(parameter)}`", " ".join(meaning)


def _options_table(parameters: Sequence[Any]) -> str:
    return _table(("Argument", "Meaning"), [_row(each) for each in parameters])


def _table(heads: tuple[str, str], rows: Sequence[tuple[str, str]]) -> str:
    cells = [heads, ("---", "---"), *((term, _as_markdown(text)) for term, text in rows)]
    escaped = ([cell.replace("|", r"\|") for cell in row] for row in cells)
    return "".join(f"| {' | '.join(row)} |\n" for row in escaped)


def _as_markdown(text: str) -> str:
    """Help texts put commands in single quotes, and options in none."""
    text = re.sub(r"(?<!\w)'([^']+)'(?!\w)", r"`\1`", text)
    return re.sub(r"`[^`]*`|(--[a-z][a-z-]*)", lambda m: f"`{m[1]}`" if m[1] else m[0], text)


if __name__ == "__main__":
    print(reference(), end="")
