"""OpenGait's .pkl files: one numpy array in a pickle. Nothing that a file names is ever run."""

import pickle
import pickletools
from contextlib import suppress
from typing import IO, Any, Literal

import numpy as np
from numpy.typing import NDArray

from privkit._media.limits import refuse_large_array
from privkit._types.errors import PrivkitError

# An array takes about 50.
_MOST_STEPS = 10_000


class _Call:
    """Records a call that the pickle asks for. Even numpy's own code trusts its arguments."""

    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


def _latin1(text: str, encoding: str) -> bytes:
    return text.encode("latin-1")


_STAND_INS: dict[tuple[str, str], Any] = {
    ("_codecs", "encode"): _latin1,
    ("numpy", "dtype"): _Call,
    ("numpy", "ndarray"): _Call,
    **{(f"numpy.{core}.multiarray", "_reconstruct"): _Call for core in ("core", "_core")},
    **{(f"numpy.{core}.numeric", "_frombuffer"): _Call for core in ("core", "_core")},
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _STAND_INS:
            raise _not_an_array(f"it refers to {f'{module}.{name}'[:60]}")
        # A new function each time, since a pickle can set attributes on what it is given.
        return lambda *arguments: _STAND_INS[module, name](*arguments)


def load_array(file: IO[bytes]) -> NDArray[Any]:
    try:
        # pickletools cannot read the bytes in Python 2's text pickles.
        with suppress(UnicodeDecodeError):
            _look_over(file)
        file.seek(0)
        found = _Unpickler(file, encoding="bytes").load()
        if not isinstance(found, _Call):
            raise _not_an_array(f"it holds a {type(found).__name__}")
        order: Literal["C", "F"]
        axes = None
        if found.state is None and found.arguments[3] == "K":
            (data, dtype, shape, _, axes), order = found.arguments, "C"
        elif found.state is None:
            data, dtype, shape, order = found.arguments[:4]
        else:
            _, shape, dtype, is_fortran, data = found.state
            order = "F" if is_fortran else "C"
        numbers = np.dtype(dtype.arguments[0]).newbyteorder(dtype.state[1])
        if numbers.kind not in "biuf":
            raise _not_an_array(f"its values are of type {numbers.name}")
        return (
            np.frombuffer(data, numbers)
            .reshape(shape, order=order)
            .transpose(axes or range(len(shape)))
        )
    except PrivkitError:
        raise
    except Exception as error:  # A damaged pickle can raise nearly anything.
        raise PrivkitError("The file is damaged, cut short, or not a pickled array.") from error


def _look_over(file: IO[bytes]) -> None:
    """A few bytes can ask the unpickler for gigabytes, so its instructions are read first."""
    numbers: list[int] = []
    for count, (opcode, argument, _) in enumerate(pickletools.genops(file)):
        memo_place = argument if opcode.name.endswith("PUT") else None
        if max(count, memo_place or 0) > _MOST_STEPS:
            raise _not_an_array("it holds much else")
        if opcode.name in ("BININT", "BININT1", "BININT2", "LONG1") and isinstance(argument, int):
            numbers.append(argument)
        elif opcode.name != "MEMOIZE":
            if opcode.name == "TUPLE3" and len(numbers) >= 3:
                refuse_large_array(numbers[-3:], 1)
            numbers.clear()


def dump_array(array: NDArray[Any]) -> bytes:
    """numpy 2's own pickles name a module that the numpy 1 of many OpenGait set-ups lacks."""

    class Portable:
        def __reduce__(self) -> tuple[Any, ...]:
            return np.ndarray, ((0,),), (1, array.shape, array.dtype, False, array.tobytes())

    return pickle.dumps(Portable(), protocol=4)


def _not_an_array(reason: str) -> PrivkitError:
    return PrivkitError(
        f"A pickle must hold one numpy array of numbers, but {reason}. Nothing in it was run. "
        "Save the frames with numpy.save."
    )
