"""Names for a release that say nothing of who is in it."""

import secrets
from collections import Counter, defaultdict
from pathlib import Path

from privkit import Dataset

_ID_LETTERS, _ID_LENGTH = "bcdfghjkmnpqrstvwxz", 8
# A folder's name stays if so many subjects share it, as they do a view or a condition.
_SHARED_BY = 3


def new_names(dataset: Dataset, root: Path, level: int) -> tuple[dict[str, str], dict[Path, Path]]:
    """An ID for each subject, and for each sequence its place in the release."""
    parts = {
        path: _parts(path, root, level) for paths in dataset.subjects.values() for path in paths
    }
    users: dict[tuple[int, str], set[str]] = defaultdict(set)
    for subject, paths in dataset.subjects.items():
        for part in (part for path in paths for part in enumerate(parts[path])):
            users[part].add(subject)
    shared_by = max(2, min(_SHARED_BY, len(dataset.subjects)))

    ids, places = {}, {}
    for subject, paths in dataset.subjects.items():
        ids[subject] = "".join(secrets.choice(_ID_LETTERS) for _ in range(_ID_LENGTH))
        neutral: dict[tuple[str, ...], str] = {}
        counts: Counter[tuple[str, ...]] = Counter()
        for path in paths:
            own, place = parts[path], [ids[subject]]
            for depth, name in enumerate(own):
                is_shared = len(users[depth, name]) >= shared_by
                if not is_shared and own[: depth + 1] not in neutral:
                    counts[own[:depth]] += 1
                    neutral[own[: depth + 1]] = f"unnamed-{counts[own[:depth]]}"
                place.append(name if is_shared else neutral[own[: depth + 1]])
            suffix = ".pkl" if path.suffix.lower() == ".pkl" else ".npy"
            places[path] = Path(*place[:-1], place[-1] + suffix)
    return ids, places


def _parts(path: Path, root: Path, level: int) -> tuple[str, ...]:
    """Without the subject's own folder, and without the suffix."""
    below = path.relative_to(root)
    parts = (below if path.is_dir() else below.with_suffix("")).parts
    return (*parts[: level - 1], *parts[level:]) or ("walk",)
