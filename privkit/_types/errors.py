"""Errors that users can act on. Their text names the file, the cause and the remedy."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class PrivkitError(Exception):
    """Work that could not be done: an unreadable input, an unwritable output, a broken plugin."""

    exit_code = 1


class UsageError(PrivkitError):
    """A request that cannot be right, such as a misspelt option."""

    exit_code = 2


class ModelError(PrivkitError):
    """A model could not be had or loaded."""


class ModelAbsentError(ModelError):
    """Its files are not here and cannot be fetched, as opposed to being the wrong ones."""


def unknown(what: str, name: str, known: Iterable[str]) -> UsageError:
    names = sorted(known)
    guess = "".join(f" Did you mean '{match}'?" for match in get_close_matches(name, names, n=1))
    return UsageError(f"Unknown {what} '{name}'.{guess} Known: {', '.join(names) or 'none'}.")


def describe(error: BaseException) -> str:
    """One line for any exception, with its type unless it was written for users."""
    if isinstance(error, PrivkitError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line}".removesuffix(": ")


@contextmanager
def blamed_on(culprit: str) -> Iterator[None]:
    """Turn a crash in a plugin's code into an error that says whose it was."""
    try:
        yield
    except PrivkitError:
        raise
    except Exception as error:
        raise PrivkitError(f"{culprit} failed: {describe(error)}") from error


def wants_tracebacks() -> bool:
    return os.environ.get("PRIVKIT_DEBUG") == "1"
