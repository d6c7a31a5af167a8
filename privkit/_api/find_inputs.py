"""`find_inputs`: what a run would take, for programs that ask before they run."""

import os
from collections.abc import Sequence
from pathlib import Path

from privkit._output.paths import StrPath, as_paths, pair_media, refuse_clashes
from privkit._output.receipts import is_aid
from privkit._types.errors import UsageError


def find_inputs(
    inputs: StrPath | Sequence[StrPath], output: StrPath | None = None
) -> dict[Path, Path]:
    """Each photo and video that `protect` would take with a plan, and the name of its output."""
    output = None if output is None else os.fspath(output)
    destinations, _ = pair_media(as_paths(inputs, output), output)
    taken = [each for each in destinations if not is_aid(each.source)]
    if not taken:
        raise UsageError("That is a preview. Give the photo itself.")
    written = [(each.output, f"the output of {each.source}") for each in taken]
    refuse_clashes([each.source for each in taken], [], written)
    return {each.source: each.output for each in taken}
