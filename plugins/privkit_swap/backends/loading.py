"""What loading any of these models shares: silence, and one error for the wrong weights."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from privkit import ModelError


@contextmanager
def quietly() -> Iterator[None]:
    """These libraries log and warn about things that users can do nothing about."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)


def wrong_weights(path: Path, expected: str, cause: str) -> ModelError:
    return ModelError(
        f"{path} does not hold {expected}: {cause.rstrip('.')}. "
        "Replace it with the published files."
    )


@contextmanager
def reading(path: Path, expected: str) -> Iterator[None]:
    try:
        with quietly():
            yield
    except (ModelError, MemoryError, ImportError):
        raise
    except Exception as error:
        first_line = str(error).strip().partition("\n")[0][:160]
        raise wrong_weights(path, expected, f"{type(error).__name__}, {first_line}") from error
