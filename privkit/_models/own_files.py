"""Files of weights that the user names in a backend's place, as in `--use ROLE=FILE`."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from privkit._models.store import find, is_accepted
from privkit._types.backend import Model
from privkit._types.errors import ModelError, UsageError
from privkit._types.file_digest import file_digest

_LAST_SETTING = re.compile(r"(.+):([a-z_-]+)=([^:]*)")


@dataclass(frozen=True)
class OwnFile:
    path: Path
    settings: tuple[tuple[str, str], ...] = ()
    """What the file does not say about itself."""

    @classmethod
    def named(cls, given: str | os.PathLike[str]) -> Self:
        """From FILE or FILE:KEY=VALUE:KEY=VALUE."""
        text, settings = os.path.expanduser(given), {}  # noqa: PTH111, as Path's raises for ~nobody
        while not Path(text).exists() and (match := _LAST_SETTING.fullmatch(text)):
            text, key, value = match.groups()
            if key in settings:
                raise UsageError(f"{given} sets '{key}' twice.")
            settings[key] = value
        if not Path(text).is_file():
            cause = "is not a file" if Path(text).exists() else "does not exist"
            raise ModelError(f"The model {text} {cause}.")
        return cls(Path(text), tuple(sorted(settings.items())))

    @property
    def name(self) -> str:
        """For reports. A bare word would pass for a backend's."""
        path = str(self.path) if re.search(r"[./\\]", str(self.path)) else f"./{self.path}"
        return path + "".join(f":{key}={value}" for key, value in self.settings)

    def original_among(self, models: Iterable[Model], digest: str) -> Model | None:
        """The model on this machine that the file is a copy of."""
        for model in models:
            if len(model.files) == 1 and is_accepted(model) and (folder := find(model)):
                other = folder / model.files[0].name
                if (
                    other.stat().st_size == self.path.stat().st_size
                    and file_digest(other) == digest
                ):
                    return model
        return None


def looks_like_path(given: str | os.PathLike[str]) -> bool:
    return not isinstance(given, str) or bool(re.search(r"[./\\]", given)) or Path(given).is_file()
