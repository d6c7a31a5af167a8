"""The public API and the command line as lines of text, one for each thing a program may rely on.

`python -m tests.surface` rewrites tests/stored/api-added.txt.
"""

import dataclasses
import enum
import inspect
import typing
from pathlib import Path

import pydantic

import privkit
import privkit.testing
from privkit._cli.reference import commands
from privkit._plugins import hooks
from privkit._plugins.discovery import CORE, plugins
from privkit._plugins.registry import registry

RELEASED = Path(__file__).with_name("stored") / "api-released.txt"
ADDED = RELEASED.with_name("api-added.txt")


def stored(path):
    return set(path.read_text().splitlines())


def surface():
    lines = set()
    for module in (privkit, privkit.testing):
        for name in module.__all__:
            lines |= {*_thing(f"{module.__name__}.{name}", getattr(module, name))}
    lines |= {f"hook {name}" for name in vars(hooks) if name.startswith("register_")}
    return lines | {*_commands(), *_installed()}


def _thing(name, thing):
    yield name
    if isinstance(thing, enum.EnumType):
        yield from (f"{name}.{member.name} is {member.value!r}" for member in thing)
    elif isinstance(thing, type) and thing.__module__.startswith("privkit"):
        yield from _members(name, thing)
    elif inspect.isfunction(thing) or inspect.ismethod(thing):
        yield from _parameters(name, thing)


def _members(name, owner):
    ours = [each for each in owner.__mro__ if each.__module__.startswith("privkit")]
    yield from (f"{name} is a {base.__name__}" for base in ours[1:] if base.__name__[0] != "_")
    if issubclass(owner, pydantic.BaseModel):
        for field, info in owner.model_fields.items():
            yield f"{name}.{field}" + " is required" * info.is_required()
        members = {key for each in ours for key in vars(each) if not key.startswith("model_")}
    else:
        members = {key for each in ours for key in (*vars(each), *inspect.get_annotations(each))}
        if dataclasses.is_dataclass(owner) or issubclass(owner, tuple):
            yield from _parameters(name, owner)
        elif "__init__" in vars(owner) and typing.Protocol not in owner.__bases__:
            yield from _parameters(name, owner.__init__)
    for member in (each for each in members if not each.startswith("_")):
        yield f"{name}.{member}"
        if inspect.isroutine(value := getattr(owner, member, None)):
            yield from _parameters(f"{name}.{member}", value)


def _parameters(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, each in enumerate(parameters):
        if typing.get_origin(each.annotation) is typing.Unpack:
            (keywords,) = typing.get_args(each.annotation)
            yield from (f"{name}({key}=)" for key in keywords.__annotations__)
        elif each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{name}({'*' * (1 + (each.kind == each.VAR_KEYWORD))}{each.name})"
        else:
            yield f"{name}({each.name}{'=' * (each.default is not each.empty)})"
            if each.kind != each.KEYWORD_ONLY:
                yield f"{name}({each.name}) is argument {place + 1}"
            if isinstance(each.default, bool | int | float | str):
                yield f"{name}({each.name}) defaults to {each.default!r}"


def _commands():
    for words, command in commands().items():
        yield f"$ privkit {words}"
        for each in command.params:
            is_flag = getattr(each, "is_flag", False)
            for spelling in (*each.opts, *each.secondary_opts):
                line = f"$ privkit {words} {spelling}"
                yield line + " VALUE" * (not is_flag) + " is required" * each.required
                yield from (f"{line} {value}" for value in _choices(each))


def _choices(parameter):
    annotation = parameter.type_descriptor.annotation
    if isinstance(annotation, enum.EnumType):
        return [member.value for member in annotation]
    return typing.get_args(annotation) if typing.get_origin(annotation) is typing.Literal else ()


def _installed():
    known = registry()
    for table in (known.protectors, known.backends, known.checks, known.roles, known.models):
        for name, thing in table.items():
            owner = table.owners[name]
            if owner != CORE and not plugins().known[owner].source.startswith(f"{CORE} "):
                continue
            yield f"{table.noun} {name}"
            if table is known.backends:
                yield from (f"--use {role.name}={name}" for role in thing.roles)
            elif table is known.protectors:
                yield from (f"--set {name}.{option}" for option in thing.Options.model_fields)


if __name__ == "__main__":
    ADDED.write_text("".join(f"{line}\n" for line in sorted(surface() - stored(RELEASED))))
