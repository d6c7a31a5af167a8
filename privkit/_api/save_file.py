"""`save_file`: for a plugin's command that writes something other than a protected output."""

from pathlib import Path

from privkit._output.paths import StrPath
from privkit._output.publish import publish, require_aid_writable


def save_file(path: StrPath, content: bytes | None, *, force: bool = False) -> None:
    """The file appears whole or not at all. Without `force`, it replaces only one saved this way.

    With None for `content` it only checks that, so that a command can stop before its work.
    """
    require_aid_writable(Path(path), force=force)
    if content is not None:
        publish(Path(path), content, force=force, as_aid=True)
