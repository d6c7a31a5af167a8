"""--like and --except-like, on drawn faces."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import privkit
from privkit import Box
from privkit.testing import draw_face, draw_people
from tests.helpers import TWO_PEOPLE, USE, files, protect_array, read

LEFT, RIGHT = Box(12, 24, 48, 72), Box(92, 14, 128, 62)
ME, FRIEND, STRANGER = 1, 2, 3


def pair(left, right):
    return draw_face(draw_face(draw_people(TWO_PEOPLE), LEFT, left), RIGHT, right)


def portrait(name, identity):
    Image.fromarray(draw_face(draw_people([]), (40, 20, 100, 92), identity)).save(name)
    return name


def choices(pixels, like, **settings):
    like = {portrait(f"{identity}.png", identity): choice for identity, choice in like.items()}
    _, result = protect_array(pixels, like=like, **settings)
    return [person.choice for person in result.people], result


def half_me():
    mixed = (pair(ME, STRANGER).astype(int) + pair(FRIEND, STRANGER)) // 2
    return mixed.astype(np.uint8)


@pytest.mark.parametrize("command", [("face", "redact"), ("body", "redact")])
def test_the_same_person_is_kept_in_every_input(cli, command):
    Path("in").mkdir()
    scenes = {"a": pair(ME, STRANGER), "b": pair(STRANGER, ME), "c": pair(FRIEND, STRANGER)}
    for name, pixels in scenes.items():
        Image.fromarray(pixels).save(f"in/{name}.png")
    run = cli(*command, "in", "-o", "out", "--except-like", portrait("me.png", ME))
    assert run.exit_code == 0
    hidden = [
        [(read(f"out/{n}.png")[box.grown(-8).slices] == 0x60).all() for box in (LEFT, RIGHT)]
        for n in scenes
    ]
    assert hidden == [[False, True], [True, False], [True, True]]
    assert "Matched to me.png" in run.stderr
    assert "Nobody here was matched to me.png" in run.stderr


def test_like_takes_a_choice_and_a_name_with_an_equals_sign(cli):
    Image.fromarray(pair(ME, FRIEND)).save("in.png")
    like = [
        "--like",
        portrait("A=B é.png", ME) + "=Keep",
        "--like",
        portrait("f.png", FRIEND) + "=redact-face",
    ]
    assert cli("apply", "in.png", *like, "--report", "r.json").exit_code == 0
    people = json.loads(Path("r.json").read_text())["results"][0]["people"]
    assert [person["choice"] for person in people] == ["keep", "redact-face"]


@pytest.mark.parametrize(
    ("like", "others", "expected"),
    [
        ("keep", "redact", "redact"),
        ("redact", "keep", "redact"),
        ("redact-face", "redact", "redact"),
    ],
)
def test_an_unsure_match_is_hidden_and_reported(like, others, expected):
    found, result = choices(half_me(), {ME: like}, others=others)
    assert found == [expected, others]
    assert "but not surely" in result.people[0].notes[0]


def test_a_small_face_is_never_a_sure_match():
    found, result = choices(draw_face(draw_people([]), (20, 20, 56, 56), ME), {ME: "keep"})
    assert found == ["redact"]
    assert "but not surely" in result.people[0].notes[-1]


def test_a_likeness_that_hides_reaches_the_body_that_holds_the_face():
    low_on_a_body = draw_face(draw_people([(0, 0, 70, 120)]), (17, 60, 53, 108), ME)
    assert choices(low_on_a_body, {ME: "redact"}, others="keep")[0] == ["redact", "redact"]


def test_of_two_who_both_match_neither_is_kept():
    assert choices(pair(ME, ME), {ME: "keep"})[0] == ["redact", "redact"]


def test_photos_of_one_person_with_different_choices_hide_them():
    like = {portrait("a.png", ME): "keep", portrait("b.png", ME): "redact-face"}
    _, result = protect_array(pair(ME, FRIEND), like=like, others="keep")
    assert [person.choice for person in result.people] == ["redact-face", "keep"]


def test_a_number_outranks_a_likeness():
    assert choices(pair(ME, FRIEND), {ME: "keep"}, people={1: "redact"})[0] == ["redact", "redact"]


def test_people_without_a_face_are_reported_when_someone_is_sought_for_hiding():
    pixels = draw_face(draw_people(TWO_PEOPLE), LEFT, FRIEND)
    _, result = choices(pixels, {ME: "redact"}, others="keep")
    assert any("too little of a face" in notice for notice in result.notices)


@pytest.mark.parametrize(
    ("reference", "code", "message"),
    [
        ("none.png", 2, "no clear face"),
        ("two.png", 2, "shows 2 faces"),
        ("gone.png", 1, "Cannot read"),
    ],
)
def test_a_bad_reference_stops_the_run(cli, reference, code, message):
    Image.fromarray(pair(ME, FRIEND)).save("two.png")
    Image.fromarray(draw_people([])).save("none.png")
    before = files()
    run = cli("face", "redact", "two.png", "--except-like", reference)
    assert (run.exit_code, files()) == (code, before)
    assert message in run.stderr
    assert reference in run.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["apply", "--like", "me.png"], "PHOTO=CHOICE"),
        (["apply", "--like", "me.png=kep"], "Did you mean 'keep'"),
        (["apply", "--like", "me.png=keep", "--like", "me.png=redact"], "given twice"),
        (["apply", "--like", "me.png=keep", "-o", "me.png", "--force"], "would destroy"),
        (["face", "redact", "--only", "1", "--except-like", "me.png"], "not both"),
    ],
)
def test_wrong_usage(cli, photo, flags, message):
    portrait("me.png", ME)
    before = files()
    run = cli(*flags, photo)
    assert (run.exit_code, files()) == (2, before)
    assert message in run.stderr


def test_choosing_by_photo_needs_an_embedder(monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", "nowhere")
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    use = {role: name for role, name in USE.items() if role != "face-embedder"}
    with pytest.raises(privkit.ModelError, match="needs a face embedder"):
        privkit.protect_array(
            pair(ME, FRIEND), like={portrait("me.png", ME): "keep"}, use=use, offline=True
        )
