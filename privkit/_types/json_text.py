"""Dataclasses as JSON, quickly and without a copy of the whole."""

import json
from collections.abc import Iterator
from dataclasses import is_dataclass
from typing import Any


def fields_of(record: Any) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__dataclass_fields__}


one_line = json.JSONEncoder(default=fields_of, allow_nan=False).encode


def pieces(value: object, levels: int, indent: str = "") -> Iterator[str]:
    """Indented for so many levels. Whatever lies deeper stays on its line."""
    if levels and is_dataclass(value):
        value = fields_of(value)
    if not (levels and value and isinstance(value, dict | list)):
        yield one_line(value)
        return
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    keys = [f"{one_line(key)}: " for key in value] if isinstance(value, dict) else [""] * len(value)
    for key, member in zip(keys, value.values() if isinstance(value, dict) else value, strict=True):
        yield f"{opening}\n{indent}  {key}"
        yield from pieces(member, levels - 1, f"{indent}  ")
        opening = ","
    yield f"\n{indent}{closing}"
