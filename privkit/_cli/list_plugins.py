"""`privkit plugins`."""

import inspect
from collections.abc import Iterator

from privkit._cli.terminal import aligned, say


def list_plugins() -> None:
    """List the installed protectors, options, backends and checks."""
    from privkit._plugins.discovery import plugins
    from privkit._plugins.registry import registry

    installed = registry()
    sections = {
        "Plugins": (
            [each.name, each.source, "see the warning" if each.problems else "ok"]
            for each in plugins().known.values()
        ),
        "Protectors (--others NAME, --set NAME.OPTION=VALUE)": _protector_rows(),
        "Roles (--use ROLE=BACKEND)": (
            [name, f"default {role.default}", ", ".join(installed.filling(name))]
            for name, role in installed.roles.items()
        ),
        "Backends": (
            [name, installed.backends.owners[name], backend.summary]
            for name, backend in installed.backends.items()
        ),
        "Checks": (
            [name, installed.checks.owners[name], check.summary]
            for name, check in installed.checks.items()
        ),
    }
    for title, rows in sections.items():
        say(title, "bold", stderr=False)
        for line in aligned(rows):
            say(f"  {line}", stderr=False)


def _protector_rows() -> Iterator[list[str]]:
    from privkit._plugins.registry import registry

    protectors = registry().protectors
    for name, protector in sorted(protectors.items()):
        summary = inspect.cleandoc(protector.__doc__ or "").partition("\n")[0]
        yield [name, protectors.owners[name], summary]
        for option, field in protector.Options.model_fields.items():
            default = "" if field.is_required() else field.default
            yield [f"  {option}={default}", "", " ".join((field.description or "").split())]
