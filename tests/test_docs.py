import re
import shutil
from pathlib import Path

import pytest

import privkit
from privkit._cli.api_reference import api_reference
from privkit._cli.reference import commands, reference
from privkit._plugins.registry import registry
from privkit.testing import FAKE_BACKEND
from tests.doc_examples import PAGES, anchors, code_spans, links
from tests.helpers import ROOT, SAMPLE, read


def page(name):
    return (ROOT / "docs" / name).read_text()


@pytest.mark.parametrize("name", ["privkit_stripes.py", "pyproject.toml"])
def test_the_tutorial_shows_the_example_as_it_is(name):
    assert (ROOT / "examples/privkit-stripes" / name).read_text() in page("plugins.md")


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for link in links(path):
        file, _, anchor = link.partition("#")
        target = path.parent / file if file else path
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_leads_to_every_page():
    pages = {f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md")}
    assert pages - set(links(ROOT / "README.md")) == set()


def test_the_command_reference_is_current():
    assert page("reference.md") == reference(), "Run 'make docs'."


def test_the_api_reference_is_current_and_whole():
    assert page("api.md") == api_reference(), "Run 'make docs'."
    for name in (*privkit.__all__, *privkit.testing.__all__):
        assert re.search(rf"^### {name}\n\n`", page("api.md"), re.M), name


def test_the_command_reference_has_every_option_of_every_command():
    *sections, shared = reference().split("\n## ")[1:]
    for section, (words, command) in zip(sections, commands().items(), strict=True):
        assert section.startswith(f"privkit {words}\n")
        text = section + shared * ("all the [shared options]" in section)
        options = {name for each in command.params for name in each.opts if name.startswith("--")}
        assert options <= set(re.findall(r"--[a-z-]+", text)), words


def test_every_protector_says_what_it_guards_against():
    table = page("methods.md").partition("\n## ")[0]
    assert [name for name in registry().protectors if f"`{name}`" not in table] == []


def test_every_backend_is_on_the_page_of_models():
    named = set()
    for span in code_spans(ROOT / "docs/models.md"):
        braces = re.fullmatch(r"(.*)\{(.*)\}(.*)", span)
        named |= (
            {braces[1] + each + braces[3] for each in braces[2].split(",")} if braces else {span}
        )
    assert registry().backends.keys() - named == {FAKE_BACKEND.name}


@pytest.mark.parametrize(
    ("name", "where"),
    [
        ("remove", "methods.md"),
        ("cloak", "methods.md"),
        ("redact", "methods.md"),
        ("gait", "gait.md"),
        ("face", "faces.md"),
        ("redact-face", "faces.md"),
        ("redact-head", "faces.md"),
        ("swap", "swap.md"),
        ("avatar", "avatar.md"),
    ],
)
def test_every_option_is_listed_with_its_default(name, where):
    for option, field in registry().protectors[name].Options.model_fields.items():
        default = None if field.default == () else field.default
        assert f"| `{option}` | `{str(default).lower()}` |" in page(where)


@pytest.mark.weights
def test_the_python_example_runs():
    shutil.copy(SAMPLE, "photo.jpg")
    exec(re.search(r"```python\n(.*?)```", page("python.md"), re.DOTALL)[1], {})
    assert Path("out.jpg").exists()
    assert (read("out.png")[80:160, 190:260] == 0x60).all()
