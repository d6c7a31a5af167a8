"""Lets an ONNX graph that was exported for one size of picture take any size.

The `onnx` package could do this, but importing it takes longer than searching a photo.
"""

from collections.abc import Iterator

# Field numbers in ONNX's protocol buffer messages.
_GRAPH = 7
_INPUT, _OUTPUT, _INNER_SHAPES = 11, 12, 13
_TYPE, _TENSOR, _SHAPE = 2, 1, 2

_NUMBER, _MESSAGE = 0, 2
# The dimensions 1, 3, "h" and "w".
_ANY_PICTURE = b"\n\x02\x08\x01\n\x02\x08\x03\n\x03\x12\x01h\n\x03\x12\x01w"


def for_any_size(model: bytes) -> bytes:
    """The same model, whose input is one colour picture and whose other shapes are left open."""
    model = _replaced(model, [_GRAPH, _INNER_SHAPES], None)
    model = _replaced(model, [_GRAPH, _OUTPUT, _TYPE, _TENSOR, _SHAPE], None)
    return _replaced(model, [_GRAPH, _INPUT, _TYPE, _TENSOR, _SHAPE], _ANY_PICTURE)


def _replaced(message: bytes, path: list[int], new: bytes | None) -> bytes:
    """Every field at the end of `path` becomes `new`, or goes if that is None."""
    parts = []
    for key, whole, content in _fields(message):
        if key != path[0] << 3 | _MESSAGE:
            parts.append(whole)
        elif (inner := _replaced(content, path[1:], new) if path[1:] else new) is not None:
            parts += [_written(key), _written(len(inner)), inner]
    return b"".join(parts)


def _fields(message: bytes) -> Iterator[tuple[int, bytes, bytes]]:
    end = 0
    while (start := end) < len(message):
        key, end = _read(message, start)
        if key & 7 not in (_NUMBER, _MESSAGE):
            raise ValueError("it is no ONNX graph")
        value, content = _read(message, end)
        end = content + (value if key & 7 == _MESSAGE else 0)
        yield key, message[start:end], message[content:end]


def _read(message: bytes, start: int) -> tuple[int, int]:
    """A number of seven bits a byte, and where it ends."""
    value = 0
    for count, byte in enumerate(message[start : start + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, start + count + 1
    raise ValueError("it is cut short")


def _written(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _written(value >> 7)
