"""A plan's JSON, read as editors save it and laid out so that it is easy to edit."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from privkit._types.errors import PrivkitError, UsageError, describe

_MEGABYTES = 200
# Deleting a list's last line leaves one. Strings are matched so that their commas stay.
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(\s*+[\]}])')


def read_json(path: Path) -> object:
    try:
        if path.stat().st_size > _MEGABYTES * 1e6:
            raise UsageError(f"{path} is over the limit of {_MEGABYTES} MB for a plan. Split it.")
        data = path.read_bytes()
        text = _TRAILING_COMMA.sub(r"\1\2", data.decode(json.detect_encoding(data)))
        return json.loads(text, object_pairs_hook=_without_repeats)
    except OSError as error:
        raise PrivkitError(f"Cannot read the plan {path}: {describe(error)}.") from error
    except json.JSONDecodeError as error:
        raise UsageError(
            f"{path}, line {error.lineno}: not valid JSON at {text[error.pos :][:20]!r} "
            f"({error.msg}). Lines need a comma between them, and text needs straight quotes."
        ) from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not a plan in UTF-8 or UTF-16 text.") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} cannot be a plan: {error}.") from error


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Letting the last one win could turn someone's choice into `keep`."""
    if len(entry := dict(pairs)) < len(pairs):
        ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
        raise ValueError(f"'{name}' is given twice in one entry")
    return entry


def lay_out(value: Any, indent: str = "") -> str:
    """Indented JSON with each person on one line, so that a person is easy to delete or copy."""
    inner = indent + "  "
    if isinstance(value, dict) and value and "box" not in value:
        lines = [f"{json.dumps(key)}: {lay_out(each, inner)}" for key, each in value.items()]
        start, end = "{}"
    elif isinstance(value, list) and value and not isinstance(value[0], int):
        lines = [lay_out(each, inner) for each in value]
        start, end = "[]"
    else:
        return json.dumps(value)
    return f"{start}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{end}"
