"""The public API as a page of the manual. `make docs` saves it as docs/api.md."""

import ast
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

_ROOT = Path(__file__).parents[1]
_INTRODUCTION = """\
# API reference

`make docs` writes this page from the source. [Python API](python.md) and
[Writing a plugin](plugins.md) have examples.
"""


def api_reference() -> str:
    parts = [_INTRODUCTION]
    for module, file in (("privkit", "__init__.pyi"), ("privkit.testing", "testing.py")):
        parts.append(f"## {module}\n")
        for name, body in sorted(_exported(_ROOT / file), key=lambda each: each[0].lower()):
            parts += [f"### {name}\n", *_entry(name, body)]
    return "\n".join(parts)


def _body(file: Path) -> list[ast.stmt]:
    return ast.parse(file.read_text(encoding="utf-8")).body


def _exported(file: Path) -> Iterator[tuple[str, list[ast.stmt]]]:
    """Each name with the statements of the module that defines it."""
    for node in _body(file):
        if isinstance(node, ast.ImportFrom) and node.module:
            source = _ROOT.joinpath(*node.module.removeprefix("privkit.").split("."))
            yield from ((each.name, _body(source.with_suffix(".py"))) for each in node.names)


def _documented(body: list[ast.stmt]) -> Iterator[tuple[str, ast.stmt, str]]:
    """The public definitions, each with its name and its docstring."""
    for node, after in pairwise([*body, ast.Pass()]):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            name, text = node.name, ast.get_docstring(node)
        elif isinstance(node, ast.AnnAssign | ast.Assign):
            name = ast.unparse(node.target if isinstance(node, ast.AnnAssign) else node.targets[0])
            text = ast.get_docstring(ast.Module([after], []))
        else:
            continue
        if not name.startswith("_"):
            yield name, node, text or ""


def _entry(wanted: str, body: list[ast.stmt]) -> Iterator[str]:
    for _, node, text in (each for each in _documented(body) if each[0] == wanted):
        yield f"`{_signature(node)}`\n"
        yield from (f"{' '.join(each.split())}\n" for each in text.split("\n\n") if each)
        members = _documented(node.body) if isinstance(node, ast.ClassDef) else ()
        lines = [f"- `{_signature(each)}` {' '.join(said.split())}" for _, each, said in members]
        if lines:
            yield "".join(f"{line.rstrip()}\n" for line in lines)


def _signature(node: ast.stmt) -> str:
    if isinstance(node, ast.ClassDef):
        bases = ", ".join(map(ast.unparse, node.bases))
        return f"class {node.name}({bases})".removesuffix("()")
    if isinstance(node, ast.FunctionDef):
        gives = ast.unparse(node.returns) if node.returns else "None"
        if any(ast.unparse(each).endswith("property") for each in node.decorator_list):
            return f"{node.name}: {gives}"
        arguments = ast.unparse(node.args).removeprefix("self").removeprefix("cls").lstrip(", ")
        return f"{node.name}({arguments}) -> {gives}"
    # What is computed says nothing to a reader.
    if isinstance(node, ast.AnnAssign) and isinstance(node.value, ast.Call):
        return f"{ast.unparse(node.target)}: {ast.unparse(node.annotation)}"
    if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call):
        return f"{ast.unparse(node.targets[0])} = {ast.unparse(node.value.func)}(...)"
    return ast.unparse(node)


if __name__ == "__main__":
    print(api_reference(), end="")
