"""The KEY=VALUE arguments of --person, --like, --use and --set."""

import re
from collections.abc import Iterable, Mapping
from typing import TypeVar

from privkit._types.errors import UsageError

K = TypeVar("K")
V = TypeVar("V")


def people(arguments: Iterable[str]) -> dict[int, str]:
    choices: dict[int, str] = {}
    form = "N=CHOICE, such as 2=keep"
    for argument in arguments:
        number, choice = _split("--person", argument, form)
        if not re.fullmatch(r"\d{1,9}", number):
            raise UsageError(f"--person takes {form}, not '{argument}'.")
        _set_once(choices, int(number), choice, f"Person {number}")
    return choices


def person_seeds(arguments: Iterable[str]) -> dict[int, int]:
    seeds: dict[int, int] = {}
    for argument in arguments:
        if not (parts := re.fullmatch(r"\s*(\d{1,9})\s*=\s*(\d{1,99})\s*", argument)):
            raise UsageError(f"--person-seed takes N=SEED, such as 2=4711, not '{argument}'.")
        _set_once(seeds, int(parts[1]), int(parts[2]), f"The seed of person {parts[1]}")
    return seeds


def same(arguments: Iterable[str]) -> list[list[int]]:
    groups = []
    for argument in arguments:
        if not re.fullmatch(r"\s*\d{1,9}(\s*,\s*\d{1,9})+\s*", argument):
            raise UsageError(f"--same takes numbers with commas, such as 3,7, not '{argument}'.")
        groups.append([int(number) for number in argument.split(",")])
    return groups


def likenesses(arguments: Iterable[str]) -> dict[str, str]:
    choices: dict[str, str] = {}
    for argument in arguments:
        # A file's name can hold '=', and a choice cannot.
        photo, _, choice = argument.rpartition("=")
        if not (photo.strip() and choice.strip()):
            raise UsageError(f"--like takes PHOTO=CHOICE, such as me.jpg=keep, not '{argument}'.")
        _set_once(choices, photo, choice.strip(), photo)
    return choices


def parse_use(arguments: Iterable[str] | None) -> dict[str, list[str]]:
    """From the values of `--use` to the keyword `use`."""
    named: dict[str, list[str]] = {}
    for argument in arguments or ():
        role, names = _split("--use", argument, "ROLE=BACKEND, such as detector=detr")
        named.setdefault(role, []).extend(names.split(","))
    return named


def parse_set(
    arguments: Iterable[str] | None, from_flags: Mapping[str, Mapping[str, object]] | None = None
) -> dict[str, dict[str, object]]:
    """From the values of `--set`, and options that other flags gave, to the keyword `options`."""
    values = {protector: dict(given) for protector, given in (from_flags or {}).items()}
    form = "PROTECTOR.OPTION=VALUE, such as redact.style=blur"
    for argument in arguments or ():
        key, value = _split("--set", argument, form)
        protector, _, option = key.partition(".")
        if not (protector and option):
            raise UsageError(f"--set takes {form}, not '{argument}'.")
        _set_once(values.setdefault(protector, {}), option.replace("-", "_"), value, key)
    return values


def _split(flag: str, argument: str, form: str) -> tuple[str, str]:
    key, _, value = (part.strip() for part in argument.partition("="))
    if not (key and value):
        raise UsageError(f"{flag} takes {form}, not '{argument}'.")
    return key.lower(), value


def _set_once(values: dict[K, V], key: K, value: V, label: str) -> None:
    """Letting the last one win would make the order of options matter."""
    if values.setdefault(key, value) != value:
        raise UsageError(f"{label} is given twice, as '{values[key]}' and as '{value}'.")
