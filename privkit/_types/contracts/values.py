"""The parts that every contract is made of: lists, numbers and pictures."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from privkit._types.clip import Pixels

T = TypeVar("T")


class ContractError(ValueError):
    """Raised by a role's contract. privkit adds the names of the backend and its plugin."""

    def __init__(self, expected: str, found: str) -> None:
        super().__init__(expected, found)

    def __str__(self) -> str:
        return "must give {}, but gave {}".format(*self.args)


def shown(value: object) -> str:
    """Never an array's content, which may be a person's picture."""
    if hasattr(value, "shape") and hasattr(value, "dtype") and value.shape:
        return f"{str(value.dtype).removeprefix('torch.')} with shape {tuple(value.shape)}"
    if value is None or isinstance(value, int | float | np.number):
        return str(value)
    return f"a value of type {type(value).__name__}"


def expect_list(
    value: object, kind: type, *, count: int | None = None, or_none: bool = False
) -> list[Any]:
    """`count` is the number of boxes that were asked about."""
    expected = f"a list of privkit.{kind.__name__}"
    if not isinstance(value, Iterable):
        raise ContractError(expected, shown(value))
    items = list(value)
    if count is not None and len(items) != count:
        raise ContractError(f"one result for each of {count} boxes", str(len(items)))
    for item in items:
        if not (isinstance(item, kind) or (or_none and item is None)):
            raise ContractError(expected, f"one that holds {shown(item)}")
    return items


def expect_number(value: Any, what: str, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number within the limits, as a float. `what` is its name, such as "a score"."""
    try:
        number = math.nan if isinstance(value, str | bytes) else float(value)
    except (TypeError, ValueError, RuntimeError):
        number = math.nan
    if not (math.isfinite(number) and low <= number <= high):
        limits = f"from {low:g} to {high:g}" if math.isfinite(high) else "that is a finite number"
        raise ContractError(f"{what} {limits}", shown(value))
    return number


def expect_floats(value: T, what: str, shape: Sequence[int | None]) -> T:
    """An array or tensor of finite floats, which is returned as it is. None stands for any size."""
    array: Any = value
    sizes = ", ".join("any" if size is None else str(size) for size in shape)
    fits = (
        "float" in str(getattr(array, "dtype", ""))
        and len(array.shape) == len(shape)
        and all(size in (None, own) for size, own in zip(shape, array.shape, strict=True))
    )
    if not fits:
        raise ContractError(f"{what} as floats with shape ({sizes})", shown(value))
    # A tensor answers for itself, so that this needs no torch and keeps its gradient.
    if not (array.isfinite() if hasattr(array, "isfinite") else np.isfinite(array)).all():
        raise ContractError(f"{what} as finite numbers", "NaN or infinity")
    return value


def expect_picture(value: object, like: Pixels) -> Pixels:
    """A uint8 RGB picture of the same size as `like`."""
    picture = np.asarray(value)
    if picture.dtype != np.uint8 or picture.shape != like.shape:
        found = shown(picture if picture.shape else value)
        raise ContractError(f"a uint8 picture with shape {like.shape}", found)
    return picture
