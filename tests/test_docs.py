import re
import shutil
from pathlib import Path

import pytest

from privkit._plugins.registry import registry
from tests.helpers import ROOT, SAMPLE, read

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


@pytest.mark.parametrize("name", ["privkit_stripes.py", "pyproject.toml"])
def test_the_tutorial_shows_the_example_as_it_is(name):
    assert (ROOT / "examples/privkit-stripes" / name).read_text() in page("plugins.md")


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\(([^)#]+)", path.read_text())
    assert [target for target in targets if not (path.parent / target).exists()] == []


@pytest.mark.parametrize(
    ("name", "where"),
    [
        ("remove", "methods.md"),
        ("cloak", "methods.md"),
        ("redact", "methods.md"),
        ("gait", "gait.md"),
        ("face", "faces.md"),
        ("redact-face", "faces.md"),
        ("swap", "swap.md"),
    ],
)
def test_every_option_is_listed_with_its_default(name, where):
    for option, field in registry().protectors[name].Options.model_fields.items():
        assert f"| `{option}` | `{str(field.default).lower()}` |" in page(where)


@pytest.mark.weights
def test_the_python_example_runs():
    shutil.copy(SAMPLE, "photo.jpg")
    exec(re.search(r"```python\n(.*?)```", page("python.md"), re.DOTALL)[1], {})
    assert Path("out.jpg").exists()
    assert (read("out.png")[80:160, 190:260] == 0x60).all()
