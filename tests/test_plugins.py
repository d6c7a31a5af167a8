import os
import runpy
import subprocess
import sys

import numpy as np
import pytest

import privkit
from privkit._plugins.discovery import plugins
from privkit._plugins.registry import registry
from privkit._testing.install import _Temporary
from privkit.testing import check_protector, installed
from tests.helpers import FAKE_FLAGS, ROOT, Idle, painter, write_plugins

GOOD = """
import privkit
from privkit.testing import FAKE_BACKEND

@privkit.hookimpl
def register_backends(register):
    register(FAKE_BACKEND)
"""
HOOK = "import privkit\n@privkit.hookimpl\ndef {}(register):\n    {}\n"
PROTECTOR = (
    "register(type('P', (privkit.FrameProtector,), "
    "{{'name': '{}', 'protect_frame': lambda self, pixels, *rest: pixels}}))"
)


def run_with_plugins(sources, *arguments):
    """In a fresh process that finds each source as an installed distribution."""
    write_plugins(sources)
    command = [sys.executable, "-m", "privkit", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": "site"}
    return subprocess.run(command, env=environment, capture_output=True, text=True)


BROKEN = [
    ("import not_installed", "No module named 'not_installed'"),
    ("raise SystemExit('no GPU')", "no GPU"),
    ("def register_protectors(register): pass", "@privkit.hookimpl"),
    ("import privkit\nprivkit.method_command(lambda device: None)", "privkit's own"),
    (
        HOOK.format("register_backends", "register(privkit.Backend('b', roles=['x'], load=id))"),
        "not all privkit.Role",
    ),
    (HOOK.format("register_protector", "pass"), "unknown hook 'register_protector'"),
    (HOOK.format("register_backends", "1 / 0"), "ZeroDivisionError"),
    (HOOK.format("register_checks", "register(3)"), "not a privkit.Check"),
    (HOOK.format("register_protectors", PROTECTOR.format("redact")), "taken by 'redact'"),
    (HOOK.format("register_protectors", PROTECTOR.format("keep")), "already taken"),
    (HOOK.format("register_protectors", PROTECTOR.format("a+b")), "is not made of"),
    (HOOK.format("register_protectors", "register(privkit.Protector)"), "does not define"),
    (HOOK.format("register_commands", "register('body redact', print)"), "already taken"),
    (HOOK.format("register_commands", "register('body', print)"), "already taken"),
    (HOOK.format("register_commands", "register('x', 3)"), "command that is left out"),
]


def test_each_broken_plugin_gets_one_message_and_the_rest_work(photo):
    broken = {f"broken{number}": each for number, each in enumerate(BROKEN)}
    sources = {name: source for name, (source, _) in broken.items()} | {"good": GOOD}
    run = run_with_plugins(sources, "body", "redact", photo, "--quiet", *FAKE_FLAGS)
    lines = run.stderr.splitlines()
    for name, (_, message) in broken.items():
        (line,) = (s for s in lines if s.startswith(f"Warning: Plugin '{name}' ({name} 1.0)"))
        assert message in line
    assert (len(lines), run.returncode) == (len(broken), 0)


def test_help_and_the_listing_survive_a_broken_plugin():
    sources = {"broken": "raise RuntimeError('boom')"}
    assert "body" in run_with_plugins(sources, "--help").stdout
    listing = run_with_plugins(sources, "plugins").stdout
    assert all(word in listing for word in ("see the warning", "cloak", "style=solid", "sam"))


def test_a_plugin_that_fails_in_one_hook_leaves_nothing_behind():
    source = HOOK.format("register_protectors", PROTECTOR.format("halfway"))
    source += HOOK.format("register_backends", "1 / 0")
    listing = run_with_plugins({"half": source}, "plugins").stdout
    assert "cloak" in listing
    assert "halfway" not in listing


def test_a_protector_is_not_judged_by_a_strangers_check_of_the_same_name():
    own = privkit.Check("undetected", ALWAYS.measure)
    plugins().add("rival", "test", lambda: _Temporary([own, painter("p", 0, promise=[own.name])]))
    try:
        assert "p" not in registry().protectors
    finally:
        plugins().remove("rival")


def test_a_plugin_can_add_a_command_with_the_shared_options(photo):
    source = HOOK.format("register_commands", "register('body blackout', blackout)") + (
        "@privkit.method_command\n"
        "def blackout(colour: 'str' = 'black'):\n"
        "    return privkit.Method('redact', {'colour': colour})\n"
    )
    arguments = ["body", "blackout", photo, "--colour", "navy", "--report", "r.json", *FAKE_FLAGS]
    assert run_with_plugins({"extra": source, "good": GOOD}, *arguments).returncode == 0
    assert privkit.Report.load("r.json").results[0].options["redact"]["colour"] == "navy"


# These need models of their own, or fewer steps, and are held to the contract in their own files.
@pytest.mark.parametrize("name", sorted(registry().protectors.keys() - {"swap", "gait", "avatar"}))
def test_every_installed_protector_keeps_the_contract(name):
    check_protector(registry().protectors[name], use={"inpainter": "patchmatch"})


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("redact", {"style": "blur"}),
        ("redact", {"style": "pixelate", "shape": "box"}),
        ("cloak", {"recipe": "tog", "steps": 10}),
    ],
)
def test_other_settings_keep_the_contract(name, options):
    check_protector(registry().protectors[name], options=options)


def test_the_example_keeps_the_contract():
    example = runpy.run_path(str(ROOT / "examples/privkit-stripes/privkit_stripes.py"))
    check_protector(example["Stripes"])


class Unseeded(Idle):
    def protect_frame(self, pixels, people, task):
        return (
            np.random.default_rng().integers(0, 256, (*pixels.shape[:2], 1), np.uint8).repeat(3, 2)
        )


class OrderBound(Idle):
    def protect_frame(self, pixels, people, task):
        return np.full_like(pixels, task.people[0].number)


class NeverLosesAnyone(privkit.Protector):
    name = "hopeful"

    def protect(self, task):
        for frame in task.clip:
            pixels = frame.pixels.copy()
            for person in task.people:
                pixels[person.sightings[frame.index].box.grown(9).slices] = 0
            yield frame.with_pixels(pixels)


class AlwaysHasAFace(Idle):
    needs_faces = True

    def protect_frame(self, pixels, people, task):
        for seen in people:
            pixels[seen.box.union(seen.face.box).grown(9).slices] = 0
        return pixels


ALWAYS = privkit.Check(
    "always",
    lambda evidence: [
        privkit.Measurement(what="x", value=0, limit=0, person=person.number)
        for person in evidence.people
    ],
)


@pytest.mark.parametrize(
    ("protector", "complaint"),
    [
        (Idle, "does not keep its promise"),
        (NeverLosesAnyone, "crashes.*KeyError"),
        (AlwaysHasAFace, "crashes.*NoneType"),
        (Unseeded, "does not repeat"),
        (OrderBound, "depends on the order"),
        (painter("lax", 0, promise=("always",)), "passes when nothing is changed"),
    ],
)
def test_the_contract_catches(protector, complaint):
    with installed(ALWAYS), pytest.raises(AssertionError, match=complaint):
        check_protector(protector)


def test_installing_for_a_test_refuses_a_taken_name():
    with (
        pytest.raises(privkit.PrivkitError, match="already taken"),
        installed(painter("redact", 0)),
    ):
        pass


def test_every_public_name_resolves():
    assert all(getattr(privkit, name) is not None for name in privkit.__all__)
