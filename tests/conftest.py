import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from PIL import Image
from typer.testing import CliRunner

from privkit._cli.app import build_app
from privkit.testing import FAKE_BACKEND, draw_people, installed
from tests.helpers import FAKE_FLAGS, TWO_PEOPLE, backend
from tests.model_host import server  # noqa: F401
from tests.page_rig import browser, tab  # noqa: F401
from tests.videos import Eyes

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Files that run published models go first, so that no process ends long after the other."""
    slow = {item.path for item in items if item.get_closest_marker("weights")}
    items.sort(key=lambda item: item.path not in slow)


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Each full collection of garbage would walk through all that torch and the rest imported."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.enable()


@pytest.fixture(autouse=True)
def _sandbox(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PRIVKIT_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("PRIVKIT_DEBUG", raising=False)
    monkeypatch.chdir(tmp_path)
    with installed(FAKE_BACKEND):
        yield


@pytest.fixture
def eyes():
    with installed(backend("eyes", Eyes())):
        yield


@pytest.fixture
def photo():
    Image.fromarray(draw_people(TWO_PEOPLE)).save("photo.png")
    return Path("photo.png")


@pytest.fixture
def cli():
    """Runs a command line. Protecting commands get the fake models unless `fakes=False`."""

    def run(*arguments, fakes=True):
        takes_models = arguments[0] in ("body", "face", "apply", "people", "audit")
        extra = FAKE_FLAGS if fakes and takes_models else []
        words = [*map(str, arguments), *extra]
        return CliRunner().invoke(build_app(), words, catch_exceptions=False)

    return run


@pytest.fixture
def few_walkers(monkeypatch):
    """For tests in which the target does not matter. Choosing it is most of a short gait run."""
    monkeypatch.setattr("privkit_gait.method.targets._CANDIDATES", 3)


def _folder_from(variable, inside):
    folder = os.environ.get(variable)
    if not folder or not Path(folder, inside).exists():
        pytest.skip(f"needs {variable} to name a folder that holds {inside}")
    return Path(folder)


@pytest.fixture
def data():
    return _folder_from("PRIVKIT_TEST_DATA", "people")


@pytest.fixture
def small_detectors():
    for file in ("FastestDet.onnx", "yolox_nano.onnx", "face_detection_yunet_2023mar.onnx"):
        _folder_from("PRIVKIT_MODELS", file)


@pytest.fixture(scope="session")
def swap_models(tmp_path_factory):
    from tests import tiny_swap

    folder = tmp_path_factory.mktemp("models")
    tiny_swap.save_generator(folder)
    tiny_swap.save_annotators(folder)
    tiny_swap.save_siglip(folder)
    tiny_swap.save_clip(folder)
    return folder


@pytest.fixture
def with_swap_models(swap_models, tmp_path, monkeypatch):
    import torch

    monkeypatch.setenv("PRIVKIT_MODELS", str(swap_models))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    threads = torch.get_num_threads()
    # Models this small spend their time waiting for each other's threads.
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def own_swap_models(swap_models, tmp_path_factory, monkeypatch):
    """A copy of the models for a test to spoil."""
    folder = shutil.copytree(swap_models, tmp_path_factory.mktemp("own") / "models")
    monkeypatch.setenv("PRIVKIT_MODELS", str(folder))
    return folder


@pytest.fixture(scope="session")
def face_models(tmp_path_factory):
    from tests.tiny_face_models import save_face_models

    folder = tmp_path_factory.mktemp("face-models")
    save_face_models(folder)
    return folder


@pytest.fixture
def with_face_models(face_models, monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", str(face_models))


@pytest.fixture
def own_face_models(face_models, with_face_models, tmp_path, monkeypatch):
    """Backends stay loaded for each model folder, so with this one they load afresh."""
    monkeypatch.setenv("PRIVKIT_MODELS", str(tmp_path / "models"))
    return shutil.copytree(face_models, tmp_path / "models")
