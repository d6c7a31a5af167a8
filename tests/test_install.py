"""Installing privkit and the example plugin, as users do, and running them elsewhere."""

import filecmp
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from privkit_gait.catalogue.shipped import WEIGHTS
from tests import walks
from tests.helpers import ROOT, SAMPLE, read


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def environment(tmp_path):
    """A new virtual environment without privkit, which borrows the large dependencies."""
    run(sys.executable, "-m", "venv", "--without-pip", "env")
    (packages,) = Path("env").glob("lib/*/site-packages")
    # A folder named in a .pth file has its own .pth files ignored, the editable install's too.
    (packages / "borrowed.pth").write_text(str(Path(np.__file__).parents[1]))
    return tmp_path / "env" / "bin"


def install(environment, what):
    flags = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(environment / "python", "-m", "pip", "install", *flags, what)


def assert_works_outside_the_checkout(environment):
    program = "import privkit, privkit_people; print(privkit.__file__, privkit_people.__file__)"
    places = run(environment / "python", "-c", program).split()
    assert all(place.startswith(os.fspath(environment.parent)) for place in places)
    assert "Warning" not in run(environment / "privkit", "plugins")


@pytest.mark.weights
def test_a_wheel_runs_the_example_plugin(environment):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", ROOT)
    install(environment, *Path("dist").glob("*.whl"))
    assert_works_outside_the_checkout(environment)
    short = walks.save_frames("short", walks.bodies(ROOT / "examples/walk")[:6])
    walk = [short, "-o", "walk", "--offline", "--seed", 0]
    assert "Saved walk" in run(environment / "privkit", "gait", "protect", *walk)
    assert "detr as finder: found" in run(environment / "privkit", "models", "check", "detr")

    install(environment, shutil.copytree(ROOT / "examples/privkit-stripes", "example") + "/")
    printed = run(environment / "privkit", "apply", SAMPLE, "--others", "stripes", "-o", "out.png")
    assert "found and treated" in printed
    face = read("out.png")[80:160, 190:260].reshape(-1, 3)
    assert set(map(tuple, face.tolist())) == {(0, 0, 0), (255, 210, 0)}


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_installing_from_git(environment):
    install(environment, f"git+{ROOT.as_uri()}")
    assert_works_outside_the_checkout(environment)
    (installed,) = environment.parent.glob("lib/*/site-packages/privkit_gait/weights")
    names = [path.name for path in WEIGHTS.iterdir()]
    assert filecmp.cmpfiles(WEIGHTS, installed, names, shallow=False) == (names, [], [])
