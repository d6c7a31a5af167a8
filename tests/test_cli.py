import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import privkit
from privkit import UsageError
from privkit._cli import parsing
from privkit.testing import draw_people, installed
from tests.helpers import Idle, files, protect, protect_array, read


def test_help_imports_nothing_heavy():
    program = (
        "import sys, privkit.__main__ as m\n"
        "try: m.main()\n"
        "finally: print({'torch', 'cv2', 'numpy', 'av', 'transformers'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", program, "--help"], capture_output=True, text=True)
    assert "Hide people in photos" in run.stdout
    assert run.stdout.endswith("set()\n")


def test_a_command_prints_its_audit_to_stderr(cli, photo):
    run = cli("body", "redact", photo)
    assert (run.exit_code, run.stdout) == (0, "")
    assert "photo.png: 2 people found and treated." in run.stderr
    assert "mask pixels not replaced" in run.stderr
    assert "Saved photo.protected.png" in run.stderr
    assert "safe" not in run.stderr.lower()


def test_quiet_prints_only_trouble(cli, photo):
    assert cli("body", "redact", photo, "--quiet").stderr == ""
    with installed(Idle):
        assert "Withheld" in cli("apply", photo, "--others", "idle", "--quiet").stderr


def test_a_command_and_both_python_calls_give_the_same_pixels(cli, photo):
    cli("body", "remove", photo, "--mode", "adversarial", "--seed", 3, "-o", "command.png")
    protect(photo, "call.png", others="cloak", seed=3)
    assert Path("command.png").read_bytes() == Path("call.png").read_bytes()
    cli("body", "redact", photo, "--style", "blur", "-o", "blur.png")
    array, _ = protect_array(read(photo), options={"redact": {"style": "blur"}})
    assert np.array_equal(array, read("blur.png"))


@pytest.mark.parametrize(
    ("arguments", "choices"),
    [
        (["body", "redact", "--only", 2], ["keep", "redact"]),
        (["body", "redact", "--except", 2], ["redact", "keep"]),
        (["apply", "--person", "2=Keep", "--others", "cloak"], ["cloak", "keep"]),
        (["apply", "--person", "1=cloak+redact"], ["redact+cloak", "redact"]),
        (["apply", "--others", "keep"], ["keep", "keep"]),
    ],
)
def test_choosing_people(cli, photo, arguments, choices):
    assert cli(*arguments, photo, "--report", "r.json").exit_code == 0
    (result,) = json.loads(Path("r.json").read_text())["results"]
    assert [person["choice"] for person in result["people"]] == choices


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--others redcat", "Did you mean 'redact'?"),
        ("--others keep+redact", "does not combine"),
        ("--others redact+idle", "do not combine"),
        ("--person 3=keep", "There is no person 3. The numbers run from 1 to 2"),
        ("--person 0=keep", "numbered from 1"),
        ("--person me=keep", "N=CHOICE"),
        ("--person 1=keep --person 1=redact", "given twice"),
        ("--person 1=keep other.png", "single input"),
        ("--set redact.stlye=blur", "Did you mean 'style'?"),
        ("--set redact.style=fog", "redact.style cannot be 'fog'"),
        ("--set redact.colour=octarine", "redact.colour cannot be"),
        ("--set redact.margin=nan", "redact.margin cannot be"),
        ("--set cloack.budget=4", "Unknown protector 'cloack'"),
        ("--set style=blur", "PROTECTOR.OPTION=VALUE"),
        ("--use finder=yolo9", "Unknown finder backend 'yolo9'"),
        ("--use finder=detr", "takes one backend"),
        ("--use seeker=detr", "Unknown role 'seeker'"),
        ("--use detr", "ROLE=BACKEND"),
        ("--preset best", "Unknown preset"),
        ("--device tpu", "Unknown device"),
        ("--report report.pdf", "suffix .json"),
        ("-o out.docx", "use one of"),
        ("other.png -o out.png", "need an output folder"),
        ("--frobnicate", "No such option"),
    ],
)
def test_wrong_usage_exits_2_and_writes_nothing(cli, photo, arguments, message):
    before = files()
    with installed(Idle):
        run = cli("apply", photo, *arguments.split())
    assert run.exit_code == 2
    assert message in run.stderr
    assert files() == before


@pytest.mark.parametrize(
    "arguments",
    [
        "redact --only 1 --except 2",
        "redact --style blur --set redact.style=solid",
        "remove --mode x",
    ],
)
def test_flags_that_conflict_or_are_unknown(cli, photo, arguments):
    assert cli("body", *arguments.split(), photo).exit_code == 2


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_a_missing_gpu_is_an_error_not_a_fall_back(cli, photo):
    run = cli("body", "redact", photo, "--device", "cuda")
    assert run.exit_code == 2
    assert "Device 'cuda' cannot be used" in run.stderr


def test_finding_nobody_is_not_a_success(cli):
    Image.fromarray(draw_people([])).save("empty.png")
    run = cli("body", "redact", "empty.png")
    assert (run.exit_code, list(files())) == (4, ["empty.png"])
    assert "--allow-empty" in run.stderr
    assert cli("body", "redact", "empty.png", "--allow-empty").exit_code == 0
    assert np.array_equal(read("empty.protected.png"), read("empty.png"))


def test_a_batch_finishes_and_returns_the_lowest_code_above_zero(cli, photo):
    Image.fromarray(draw_people([])).save("empty.png")
    with installed(Idle):
        assert cli("apply", "empty.png", photo, "--others", "idle").exit_code == 3
    run = cli("apply", "gone.png", "empty.png", photo)
    assert run.exit_code == 1
    assert "3 inputs: 1 saved, 1 failed, 1 nobody found." in run.stderr
    assert Path("photo.protected.png").exists()


@pytest.mark.parametrize(
    "name", ["[bold]x[red] é.PNG", "a\x1b[31m\n.png", os.fsdecode(b"\xff.png")]
)
def test_file_names_stay_text(cli, photo, name):
    photo.rename(name)
    run = cli("body", "redact", name, "--report", "r.json")
    assert run.exit_code == 0
    assert "\x1b" not in run.stderr
    assert ("[bold]x[red]" in run.stderr) == name.startswith("[")
    assert json.loads(Path("r.json").read_text())["results"][0]["input"] == name


@given(st.lists(st.text("ab1.=,- ²", max_size=7), max_size=3))
def test_arguments_parse_or_are_refused_whatever_their_order(arguments):
    def outcome(parse, given):
        try:
            return parse(given)
        except UsageError:
            return None

    for parse in (parsing.people, lambda given: parsing.parse_set(given, {})):
        assert outcome(parse, arguments) == outcome(parse, arguments[::-1])


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_a_gpu_that_is_listed_but_does_not_work_gives_way_to_the_cpu(monkeypatch, caplog):
    monkeypatch.setattr("torch.backends.cuda.is_built", lambda: True)
    monkeypatch.setattr("torch.cuda.device_count", lambda: 1)
    assert privkit.choose_device.__wrapped__("auto")[0].type == "cpu"
    assert "The GPU does not work" in caplog.text
