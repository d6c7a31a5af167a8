"""What this machine can run, said without loading or downloading anything."""

from dataclasses import replace
from pathlib import Path

import pytest

import privkit
from privkit import Model, ModelFile
from privkit.testing import FakeModel, installed
from tests.helpers import USE, backend, protect

FILE = ModelFile("w.bin", size=5_000_000, url="http://127.0.0.1:9/w.bin")


def finder(model=None, **fields):
    return replace(backend("toy", FakeModel()), models=(model,) if model else (), **fields)


def readiness(**settings):
    return privkit.readiness("redact", use={**USE, "finder": "toy"}, **settings)


def test_a_download_is_no_obstacle_unless_offline_or_restricted(monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", ".")
    with installed(finder(Model("toy", (FILE,), licence="MIT"))):
        assert (readiness().obstacles, readiness().download) == ([], 5_000_000)
        assert readiness(offline=True).obstacles[0].remedy == "privkit models pull toy"
        Path("w.bin").touch()
        assert readiness(offline=True).lacks == ()
    with installed(finder(Model("toy", (FILE,), licence="AGPL", restricted=True))):
        assert readiness().obstacles[0].remedy.endswith("--accept-licence")


def test_a_missing_package_stops_a_run_before_any_download(photo):
    model = Model("toy", (FILE,), licence="MIT")
    with installed(finder(model, packages=("no_such_package",))):
        assert readiness().obstacles[0].remedy == "pip install no-such-package"
        (result,) = protect(photo, use={"finder": "toy"}).results
    assert result.verdict.startswith("Not installed: no-such-package.")


def test_the_doctor_names_each_method_and_the_command_for_what_is_missing(cli):
    run = cli("doctor")
    lines = [" ".join(line.split()) for line in run.stdout.splitlines()]
    assert (run.exit_code, "gait Ready." in lines) == (0, True)
    assert "openpose privkit models pull openpose --accept-licence for swap" in lines


@pytest.mark.parametrize("variable", ["TMPDIR", "PRIVKIT_HOME"])
def test_a_folder_that_cannot_be_used_is_a_fault(cli, photo, monkeypatch, variable):
    monkeypatch.setenv(variable, str(photo))
    run = cli("doctor")
    assert (run.exit_code, f"Set {variable}" in run.stdout) == (1, True)


def test_two_builds_of_opencv_are_a_fault(cli, monkeypatch):
    builds = {"cv2": ["opencv-python", "opencv-python-headless"]}
    monkeypatch.setattr("importlib.metadata.packages_distributions", lambda: builds)
    assert "pip uninstall opencv-python opencv-python-headless" in cli("doctor").stdout
