"""The folder of generated faces that takes the place of the download, if the user has one."""

import os
from pathlib import Path

USERS_FOLDER = "synthetic-faces"


def users_folder() -> Path | None:
    root = os.environ.get("PRIVKIT_MODELS")
    folder = Path(root, USERS_FOLDER).expanduser() if root else None
    return folder if folder and folder.is_dir() else None
