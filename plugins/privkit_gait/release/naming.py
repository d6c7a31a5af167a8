"""Names for a release that say nothing of who is in it."""

import secrets
from collections import defaultdict
from collections.abc import Container
from pathlib import Path

from privkit import Dataset

_ID_LETTERS, _ID_LENGTH = "bcdfghjkmnpqrstvwxz", 8
_SHARED_BY = 3


def shared_names(dataset: Dataset, root: Path, level: int) -> set[str]:
    """Those of folders and files that several subjects have, as they do a view or a condition."""
    users: dict[str, set[str]] = defaultdict(set)
    for subject, paths in dataset.subjects.items():
        for name in (name for path in paths for name in _parts(path, root, level)):
            users[name].add(subject)
    enough = max(2, min(_SHARED_BY, len(dataset.subjects)))
    return {name for name, subjects in users.items() if len(subjects) >= enough}


def new_names(
    dataset: Dataset, root: Path, level: int, kept: Container[str]
) -> tuple[dict[str, str], dict[Path, Path]]:
    """An ID for each subject, and for each sequence its place: ID, any kept names, and a number."""
    ids, places = {}, {}
    for subject, paths in dataset.subjects.items():
        ids[subject] = "".join(secrets.choice(_ID_LETTERS) for _ in range(_ID_LENGTH))
        for number, path in enumerate(paths, 1):
            folders = (name for name in _parts(path, root, level) if name in kept)
            suffix = ".pkl" if path.suffix.lower() == ".pkl" else ".npy"
            places[path] = Path(ids[subject], *folders, f"walk-{number:03d}{suffix}")
    return ids, places


def _parts(path: Path, root: Path, level: int) -> tuple[str, ...]:
    """Without the subject's own folder, and without the suffix."""
    below = path.relative_to(root)
    parts = (below if path.is_dir() else below.with_suffix("")).parts
    return (*parts[: level - 1], *parts[level:])
