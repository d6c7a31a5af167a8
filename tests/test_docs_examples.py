"""Runs every Python block and every `privkit` line of the manual, on drawn people.

A block gets a folder of its own, in which whatever it reads and has not written is made up.
"""

import random
import re
import shlex
import sys
from importlib import import_module
from itertools import dropwhile
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
import typer
from PIL import Image

import privkit
from privkit import UsageError
from privkit._cli import parsing
from privkit._cli.reference import commands
from privkit._models import download
from privkit._people.choices import Choices
from privkit._plugins.registry import registry
from privkit._types.settings import Settings
from privkit.testing import draw_face, draw_people, installed
from privkit_removal.inpainters.patchwork.inpainter import Patchwork
from tests import doc_examples, rig
from tests.avatar_rig import poser
from tests.helpers import ROOT, write_plugins

# A line that matches one of these is only parsed, and has its options and roles looked up.
ONLY_PARSED = {
    r"--preset.paper|--accept-licence": "needs the papers' weights, which CI lacks",
    r"body swap(?!.*avatar)|=swap\b|--others swap": "needs Stable Diffusion and a GPU",
    r"manifold build bodies|bodies\.manifold": "needs SigLIP or CLIP",
    r"\.(pt|safetensors)\b|PRIVKIT_MODELS=": "needs the user's own weights",
    r"models (pull|check)": "downloads or loads published weights",
    r"gait (extract videos/|release)": "needs a cohort, which test_gait_release.py makes",
    r"gait train": "trains for minutes",
    r"--sign-with": "needs a certificate, which test_labels.py makes",
    r"--scheduler": "needs a cluster",
    r"--device.(cuda|mps)": "needs a GPU",
    r"privkit review": "waits for someone at a browser",
}
# Workers find the fakes as an installed plugin.
PLUGIN = f"""{rig.PLUGIN}
from tests.doc_examples import FAKE_DEFAULTS

for role, backend in FAKE_DEFAULTS.items():
    vars(role)["default"] = backend
"""

COMMANDS = commands()
BLOCKS = [block for page in doc_examples.PAGES for block in doc_examples.blocks(page)]


def only_parsed(line):
    return any(re.search(pattern, shlex.join(line)) for pattern in ONLY_PARSED)


def split(line):
    """The command's words, and its arguments."""
    after = list(dropwhile(lambda word: word != "privkit", line))[1:]
    for count in range(1, len(after) + 1):
        if " ".join(after[:count]) in COMMANDS:
            return " ".join(after[:count]), after[count:]
    return "", after


def parse(line):
    words, arguments = split(line)
    if not words:
        assert arguments[-1] in ("--help", "--version"), f"no such command: {shlex.join(line)}"
        return words, {}
    given = COMMANDS[words].make_context(words, arguments).params
    assert parsing.parse_use(given.get("use") or []).keys() <= registry().roles.keys()
    Choices(Settings(options=parsing.parse_set(given.get("set_") or [], {})))
    return words, given


def no_download(*arguments):
    raise OSError("The examples are tried without a network.")


def fill_with_the_median(self, pixels, hole, seed, progress):
    return np.full_like(pixels, np.median(pixels[~hole], axis=0))


@pytest.fixture(scope="module")
def portraits(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "synthetic-faces"
    folder.mkdir()
    for identity in range(50):
        face = draw_face(draw_people([]), (48, 20, 112, 100), identity)
        Image.fromarray(face).save(folder / f"{identity}.png")
    return folder


@pytest.fixture(autouse=True)
def _quick_and_offline(portraits, monkeypatch):
    """The settings are the example's own. The default models are fakes, except for gait."""
    for role, backend in doc_examples.FAKE_DEFAULTS.items():
        monkeypatch.setitem(vars(role), "default", backend)
    for source in ("from_hub", "from_url"):
        monkeypatch.setattr(download, source, no_download)
    # An example without a seed gets the same one each time.
    monkeypatch.setattr("secrets.randbits", random.Random(0).getrandbits)
    monkeypatch.setattr(Patchwork, "inpaint", fill_with_the_median)
    monkeypatch.setenv("PRIVKIT_MODELS", str(portraits.parent))
    monkeypatch.syspath_prepend(write_plugins({"fakes": PLUGIN}))
    monkeypatch.syspath_prepend(ROOT / "examples/privkit-stripes")
    monkeypatch.setitem(vars(privkit.LANDMARKER), "default", "poser")
    with installed(import_module("privkit_stripes").Stripes, poser()):
        yield
    del sys.modules["privkit_stripes"]


@pytest.mark.parametrize("block", [each for each in BLOCKS if each.command_lines()], ids=str)
def test_the_commands_run(block, cli, portraits):
    for line in block.command_lines():
        words, given = parse(line)
        if only_parsed(line):
            continue
        doc_examples.make_inputs_of_command(words, given)
        if words == "manifold build faces" and given["folder"]:
            Path(given["folder"]).symlink_to(portraits)
        run = cli(*line[line.index("privkit") + 1 :], fakes=False)
        assert run.exit_code == 0, f"{shlex.join(line)}\n{run.output}"


@pytest.mark.parametrize(
    "page", dict.fromkeys(b.page for b in BLOCKS if b.language == "python"), ids=lambda p: p.name
)
def test_the_python_runs(page, monkeypatch):
    names, saved = {"__name__": "__main__"}, ModuleType("saved")
    for module in re.findall(r"Save it as `(\w+)\.py`", page.read_text()):
        monkeypatch.setitem(sys.modules, module, saved)
    for block in (each for each in BLOCKS if each.page == page and each.language == "python"):
        doc_examples.make_inputs_of_program(block.text)
        if "privkit.testing" in block.text:
            # A test is a file of its own, so it has to import all that it uses.
            vars(saved).update(names)
            names = {"__name__": "__main__"}
        exec(compile("\n" * block.line + block.text, page, "exec"), names)
        for name in [name for name in names if name.startswith("test_")]:
            names.pop(name)()
        # Trouble with an input raises nothing.
        for value in names.values():
            assert getattr(value, "exit_code", 0) == 0, f"{block}: {value}"


@pytest.mark.parametrize("page", doc_examples.PAGES, ids=lambda page: page.name)
def test_commands_and_options_in_the_text_exist(page):
    groups = {words.rpartition(" ")[0] for words in COMMANDS}
    for span in doc_examples.code_spans(page):
        if span.startswith("privkit "):
            words, rest = split(span.split())
            assert words or " ".join(w for w in rest if not w.startswith("-")) in groups, span
            parameters = COMMANDS[words].params if words else []
            known = {"--help", "--version", *(name for each in parameters for name in each.opts)}
            assert set(re.findall(r"--[a-z-]+", span)) <= known, span
        for protector, option in re.findall(r"--set ([a-z-]+)\.([a-z_]+)", span):
            assert option in registry().protectors[protector].Options.model_fields, span
        assert set(re.findall(r"--use ([a-z-]+)=", span)) <= registry().roles.keys(), span


@pytest.mark.parametrize(
    "line",
    [
        "privkit body erase photo.jpg",
        "privkit body swap photo.jpg --manifolds x",
        "privkit body swap photo.jpg --set swap.stepz=1",
        "privkit body swap photo.jpg --use generator=x",
        "privkit gait train",
    ],
)
def test_a_wrong_example_is_caught_by_parsing_alone(line):
    with pytest.raises((AssertionError, typer.TyperException, UsageError)):
        parse(line.split())


def test_most_examples_really_run():
    lines = [line for block in BLOCKS for line in block.command_lines()]
    assert sum(map(only_parsed, lines)) < len(lines) / 2
    assert any(block.language == "python" for block in BLOCKS)
