"""A bad file, a full disk or a closed folder costs a run only the inputs that it touches."""

import errno
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from privkit.testing import draw_people, draw_walk, installed
from tests import walks
from tests.helpers import Idle, protect
from tests.rig import Noise, Shift, album, tree
from tests.rig_runs import add_empty, run, shift


@pytest.fixture(autouse=True)
def _rig():
    with installed(Noise, Shift, Idle):
        yield


def test_odd_names_and_junk_do_not_end_a_batch(photo):
    Path("album").mkdir()
    for name in ("a", "a.png", "x" * 250 + ".bmp"):
        shutil.copy(photo, f"album/{name}")
    Path("album/junk.bin").write_bytes(b"\x50\x2a\x4d\x18\0\0\0\0" * 1024)
    for _ in range(2):
        report = protect("album", "out")
        assert [each.status for each in report.results] == ["published", "failed"]
        assert sorted(report.skipped) == ["album/a", "album/junk.bin"]


def test_an_input_that_changes_during_the_work_is_not_published(photo):
    class Meddler(Noise):
        name = "meddler"

        def protect_frame(self, *arguments):
            Image.fromarray(draw_people([])).save(photo)
            return super().protect_frame(*arguments)

    with installed(Meddler):
        (result,) = protect(photo, "out/", others="meddler").results
    assert ("changed while" in result.verdict, tree("out")) == (True, {})


@pytest.mark.parametrize("working_writes", range(7))
def test_a_disk_that_fills_at_any_point_leaves_only_whole_outputs(monkeypatch, working_writes):
    protect(album(2), "expected", others="noise", seed=0)
    allowed, rename = iter(range(working_writes)), os.replace

    def on_a_full_disk(*arguments):
        if next(allowed, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        rename(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", on_a_full_disk)
        report = protect("album", "out", others="noise", seed=0)
    assert tree("out").items() <= tree("expected").items()
    assert len(tree("out")) == sum("No space left" not in each.verdict for each in report.results)
    run(seed=0)
    assert tree("out") == tree("expected")


def test_the_summary_accounts_for_every_file(cli):
    album(2)
    add_empty()
    Path("album/cut.png").write_bytes(Path("album/empty.png").read_bytes()[:99])
    Path("album/zero.jpg").touch()
    Path("album/0.xmp").write_text("sidecar")
    command = ("body", "redact", "album", "-o", "out", "--report", "r.json")
    for earlier in (False, True):
        done = cli(*command)
        assert done.exit_code == 1
        assert "5 inputs: 2 saved, 2 failed, 1 nobody found." in done.stderr
        assert "failed: album/zero.jpg. The file is empty." in done.stderr
        assert "nobody found: album/empty.png. " in done.stderr
        assert ("not done again: 3." in done.stderr) == earlier
    report = json.loads(Path("r.json").read_text())
    named = {each["input"] for each in report["results"]} | report["skipped"].keys()
    assert named == {f"album/{name}" for name in tree("album")}


def test_a_folder_that_cannot_be_listed_fails_alone(monkeypatch):
    album(2)
    walks.save("walks/day 0/a.npy", draw_walk())
    walks.save("walks/day 1/a.npy", np.flip(draw_walk(), 2))
    listing, access = Path.iterdir, os.access

    def iterdir(path):
        if path.name == "day 0":
            raise PermissionError(errno.EACCES, "Permission denied")
        return listing(path)

    monkeypatch.setattr(Path, "iterdir", iterdir)
    monkeypatch.setattr(os, "access", lambda at, how: Path(at).name != "day 0" and access(at, how))
    for report in (protect("album", "photos"), shift()):
        assert [each.status for each in report.results] == ["failed", "published"]
        assert "Permission denied" in report.results[0].verdict
