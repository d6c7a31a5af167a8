"""The plan on disk, which is the only place where choices are kept."""

import os
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import RLock

from privkit import Plan, PlannedInput, PrivkitError, UsageError
from privkit_review.stamps import Stamp, stamp_of


def default_plan_path(inputs: Sequence[Path]) -> Path:
    if len(set(inputs)) > 1:
        return Path("review.plan.json")
    given = inputs[0].resolve() if inputs[0].name in ("", "..") else inputs[0]
    return given.parent / f"{given.name if given.is_dir() else given.stem}.plan.json"


class PlanFile:
    """Plans are replaced and never changed in place, so a reader needs no lock."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() != ".json":
            raise UsageError(f"The plan is JSON, so give {path} the suffix .json.")
        self.path = path
        self.plan = Plan()
        self._entries: dict[tuple[str, str], PlannedInput] = {}
        self._stamp: Stamp = None
        self._lock = RLock()
        self.refresh()
        self._require_writable()

    def entry(self, source: Path, digest: str) -> PlannedInput | None:
        return self._entries.get((str(source), digest))

    def refresh(self) -> None:
        """Takes in what an editor or another review wrote. Raises while that is no valid plan."""
        with self._lock:
            stamp = stamp_of(self.path)
            if stamp and stamp != self._stamp:
                self._take(Plan.load(self.path), stamp)

    def change(self, edit: Callable[[Plan], Plan]) -> None:
        """It is on disk when this returns. If this raises, nothing has changed."""
        with self._lock:
            self.refresh()
            edited = edit(self.plan)
            if edited != self.plan or (edited.inputs and not self.path.exists()):
                self._take(edited, self._write(edited.to_json()))

    def _take(self, plan: Plan, stamp: Stamp) -> None:
        self._entries = {(each.file, each.sha256.lower()): each for each in plan.inputs}
        self.plan, self._stamp = plan, stamp

    def _write(self, text: str) -> Stamp:
        target, partial = Path(os.path.realpath(self.path)), None
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(
                dir=target.parent, prefix=".privkit-", suffix=".partial", delete=False
            ) as file:
                partial = Path(file.name)
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, partial)
            stamp = stamp_of(partial)
            partial.replace(target)
        except OSError as error:
            raise PrivkitError(f"Cannot save the plan {self.path}: {error.strerror}.") from error
        finally:
            if partial:
                partial.unlink(missing_ok=True)
        return stamp

    def _require_writable(self) -> None:
        folder = next(each for each in Path(os.path.realpath(self.path)).parents if each.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise PrivkitError(
                f"Cannot save choices in {self.path}: {folder} is not a folder that you can "
                "write to. Name another place with --plan."
            )
