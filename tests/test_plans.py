"""`privkit people`, and plans as users edit and save them."""

import hashlib
import json
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import privkit
from privkit import Plan, UsageError
from privkit.testing import FakeModel, draw_people, installed
from tests.helpers import ROOT, TWO_PEOPLE, USE, Idle, backend, files, person_pixels, protect, read

PLAN = Path("plan.json")
COVER = 0x60


@pytest.fixture
def planned(cli, photo):
    assert cli("people", photo, "--plan", PLAN).exit_code == 0
    return PLAN.read_text()


def choose(text, number, choice):
    return text.replace(
        f'"number": {number}, "choice": ""', f'"number": {number}, "choice": "{choice}"'
    )


def delete(text, number):
    return re.sub(rf'.*"number": {number}, "choice".*\n', "", text)


def add(text, line):
    return text.replace('"people": [\n', f'"people": [\n{line},\n')


def apply(text, **settings):
    PLAN.write_text(text)
    (result,) = protect("photo.png", "out.png", plan=PLAN, **settings).results
    return result


def choices(result):
    return {person.number: person.choice for person in result.people}


def test_people_lists_the_numbers_and_writes_nothing_unasked(cli, photo):
    run = cli("people", photo)
    assert run.exit_code == 0
    assert re.findall(r"person (\d) +x (\d+)-", run.stdout) == [("1", "10"), ("2", "90")]
    assert list(files()) == ["photo.png"]


def test_the_preview_outlines_each_person_in_their_own_colour(cli, photo):
    run = cli("people", photo, "--preview", "numbered.png")
    assert "do not publish" in run.stderr
    preview = read("numbered.png")
    first, second = (
        (preview == colour).all(axis=2).nonzero()[1] for colour in ((255, 214, 10), (76, 201, 240))
    )
    assert first.max() < preview.shape[1] / 2 < second.min()


def test_an_unedited_plan_gives_what_no_plan_gives_without_a_search(planned):
    class SweepsOnly(FakeModel):
        find = segment = None

    protect("photo.png", "direct.png", others="remove", seed=0)
    with installed(backend("idle", SweepsOnly(), privkit.PERSON_FINDER, privkit.PERSON_SEGMENTER)):
        apply(planned, others="remove", seed=0, use={"finder": "idle", "segmenter": "idle"})
    assert Path("out.png").read_bytes() == Path("direct.png").read_bytes()


def test_flags_outrank_the_plan(planned):
    text = choose(planned, 1, "keep").replace('"others": "redact"', '"others": "remove"')
    assert choices(apply(text)) == {1: "keep", 2: "remove"}
    assert choices(apply(text, others="redact")) == {1: "keep", 2: "redact"}
    assert choices(apply(text, people={1: "redact"})) == {1: "redact", 2: "remove"}


@pytest.mark.parametrize("number", [1, 2])
def test_a_deleted_find_is_left_alone_and_reported(planned, number):
    """Deleting the last line leaves a comma behind."""
    result = apply(delete(planned, number))
    assert choices(result) == {3 - number: "redact"}
    assert [(each.kind, each.spots[0].person) for each in result.concerns] == [
        ("dismissed", number)
    ]
    scene = read("photo.png")
    theirs = person_pixels(scene, TWO_PEOPLE[number - 1])
    assert np.array_equal(read("out.png")[theirs], scene[theirs])


def test_someone_whom_the_plan_never_knew_is_still_caught(cli, photo):
    class MissesOne(FakeModel):
        def find(self, pixels):
            return [seen for seen in super().find(pixels) if seen.box.left < 60]

    with installed(backend("poor", MissesOne())):
        privkit.find_people(photo, plan=PLAN, use={**USE, "finder": "poor"})
    result = apply(choose(PLAN.read_text(), 1, "keep"))
    assert [(p.choice, p.found_by) for p in result.people] == [
        ("keep", "search"),
        ("redact", "sweep"),
    ]


def test_an_added_box_is_hidden_whole_and_numbered_last(planned):
    result = apply(add(delete(planned, 2), '{"box": [58.5, 30, 75, 60]}'))
    assert [(p.number, p.found_by) for p in result.people] == [(1, "search"), (3, "plan")]
    assert (read("out.png")[30:60, 58:75] == COVER).all()


@pytest.mark.parametrize("outline", [False, True])
def test_a_changed_box_is_outlined_only_if_asked(planned, outline):
    edited = f'"outline": {json.dumps(outline)}, "box": [80, 0, 140, 110]'
    apply(re.sub(r'(?<="number": 2, "choice": "", )"box": \[.*?\]', edited, planned))
    covered = (read("out.png") == COVER).all(axis=2)
    assert covered[person_pixels(read("photo.png"))].all()
    assert covered[:110, 80:140].all() != outline


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_plan_saved_by_notepad_works(cli, photo, encoding):
    source = photo.rename("é ü.png")
    cli("people", source, "--plan", PLAN)
    text = choose(PLAN.read_text(), 1, " Keep").replace('"redact"', '"REDACT"')
    PLAN.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert choices(protect(source, plan=PLAN).results[0]) == {1: "keep", 2: "redact"}


@given(st.randoms())
def test_the_order_of_lines_changes_nothing(planned, shuffler: random.Random):
    plan = json.loads(choose(planned, 1, "keep"))
    (entry,) = plan["inputs"]
    entry["people"] += [{"box": [55, 5, 70, 30]}, {"box": [60, 20, 95, 60], "choice": "redact"}]
    options = {"redact": {"style": "pixelate"}}
    expected = apply(json.dumps(plan), options=options, redo=True), Path("out.png").read_bytes()
    shuffler.shuffle(entry["people"])
    shuffler.shuffle(entry["found"])
    shuffled = apply(json.dumps(plan), options=options, redo=True)
    assert (shuffled, Path("out.png").read_bytes()) == expected


@given(st.text())
def test_any_file_name_survives_the_plan(planned, name):
    plan = Plan.load(PLAN)
    plan.inputs[0].file = name + ', ]"\\'
    Path("copy.json").write_text(plan.to_json())
    assert Plan.load("copy.json") == plan


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (
            lambda t: choose(t, 2, "remvoe"),
            "person 2 of photo.png: Unknown choice 'remvoe'. Did you",
        ),
        (lambda t: choose(t, 2, "remove+redact"), "'remove' leaves nobody to treat"),
        (
            lambda t: add(t, '{"box": [100, 0, 161, 50]}'),
            "left < right <= 160 and 0 <= top < bottom <= 120",
        ),
        (lambda t: add(t, '{"box": [100, 10, 20, 50]}'), "empty or not inside"),
        (lambda t: add(t, '{"box": [1, 2, 3]}'), "people > entry 1 > box: a box is four numbers"),
        (lambda t: add(t, '{"box": [1, 2, 3, NaN]}'), "four numbers"),
        (lambda t: add(t, '{"box": [0.1, 0.1, 0.5, 0.9]}'), "not in fractions"),
        (lambda t: add(t, '{"number": 2, "box": [1, 2, 30, 40]}'), "two people have the number 2"),
        (lambda t: add(t, '{"bbox": [1, 2, 30, 40]}'), "Known: number, choice, box, outline"),
        (lambda t: choose(t, 1, 'remove", "choice": "keep'), "'choice' is given twice"),
        (lambda t: t.replace('"redact"', "\u201credact\u201d"), "line 11: not valid JSON"),
        (lambda t: t.replace('"version": 1', '"version": 99'), "Upgrade privkit"),
        (lambda t: t.replace('"sha256": "', '"sha256": "0'), "not made for photo.png"),
        (lambda t: "[]", "is not a plan"),
        (lambda t: "[" * 100_000, "cannot be a plan"),
    ],
)
def test_a_bad_plan_is_refused_before_any_work(cli, planned, edit, message):
    PLAN.write_text(edit(planned))
    before = files()
    run = cli("apply", "photo.png", "--plan", PLAN)
    assert (run.exit_code, files()) == (2, before)
    assert message in run.stderr
    assert run.stderr.count("\n") == 1


def test_a_number_that_the_plan_lacks_is_refused_with_those_it_has(planned):
    with pytest.raises(UsageError, match=r"no person 1\. The numbers are 2\."):
        apply(delete(planned, 1), people={1: "keep"})


def test_a_damaged_mask_is_refused(planned):
    result = apply(planned.replace('"mask": "iVBOR', '"mask": "iVB'))
    assert (result.exit_code, "is damaged" in result.verdict) == (2, True)


def test_an_edited_plan_is_not_written_over(cli, planned):
    PLAN.write_text(edited := choose(planned, 1, "keep"))
    assert "--force" in cli("people", "photo.png", "--plan", PLAN).stderr
    assert cli("apply", "photo.png", "--plan", PLAN, "--report", PLAN, "--force").exit_code == 2
    assert cli("people", "photo.png", "--preview", "photo.png", "--force").exit_code == 2
    assert PLAN.read_text() == edited


def test_a_preview_never_passes_for_an_output(cli, photo):
    cli("body", "redact", photo, "-o", "out.png")
    assert "is an earlier output" in cli("people", photo, "--preview", "out.png").stderr
    assert cli("people", photo, "--preview", "out.png", "--force").exit_code == 0
    with installed(Idle):
        assert cli("apply", photo, "--others", "idle", "-o", "out.png").exit_code == 3
    assert not Path("out.png").exists()


def test_a_report_does_not_replace_a_plan(cli, planned):
    assert "is a plan" in cli("apply", "photo.png", "--report", PLAN).stderr
    assert PLAN.read_text() == planned


def test_previews_inside_the_input_folder_are_no_inputs(cli, photo):
    for _ in range(2):
        assert cli("people", ".", "--plan", PLAN, "--preview", "previews").exit_code == 0
    report = protect(".", "protected", plan=PLAN)
    assert [(each.input, each.exit_code) for each in report.results] == [("photo.png", 0)]


def test_deleting_every_line_is_not_taken_for_an_empty_photo(planned):
    result = apply(delete(delete(planned, 1), 2))
    assert (result.exit_code, len(result.concerns[0].spots)) == (4, 2)
    assert "marked as not a person" in result.verdict


def test_a_changed_box_keeps_its_bag(photo):
    plan = privkit.find_people(photo, use=USE)
    (entry,), bag = plan.inputs, privkit.Box(140, 50, 158, 70)
    entry.found[1].carried = [bag]
    entry.people[1] = privkit.PlannedPerson(number=2, box=(88, 8, 132, 102))
    protect(photo, "out.png", plan=plan, others="remove", seed=0)
    assert (read("out.png") != read(photo))[bag.slices].mean() > 0.9


def test_one_plan_serves_a_folder_that_moves_and_has_a_bad_file(cli, photo):
    Path("in").mkdir()
    photo.rename("in/two.png")
    Image.fromarray(draw_people(TWO_PEOPLE[:1])).save("in/one.png")
    Path("in/broken.png").write_bytes(b"no")
    assert cli("people", "in", "--plan", PLAN, "--preview", "previews").exit_code == 1
    assert sorted(path.name for path in Path("previews").iterdir()) == [
        "one.preview.png",
        "two.preview.png",
    ]
    PLAN.write_text(choose(PLAN.read_text(), 2, "keep"))
    report = protect(Path("in").rename("moved"), plan=PLAN)
    assert [choices(each) for each in report.results] == [
        {},
        {1: "redact"},
        {1: "redact", 2: "keep"},
    ]
    assert report.exit_code == 1


def test_copies_of_a_photo_keep_their_own_choices(photo):
    shutil.copy(photo, "copy.png")
    plan = privkit.find_people([photo, "copy.png"], use=USE)
    plan.inputs[1].people[0].choice = "keep"
    report = protect([photo, "copy.png"], plan=plan)
    assert [choices(each)[1] for each in report.results] == ["redact", "keep"]
    with pytest.raises(UsageError, match="different choices for copies"):
        protect(shutil.copy(photo, "third.png"), plan=plan)


def test_where_nobody_is_found_a_box_can_still_be_added(cli):
    Image.fromarray(draw_people([])).save("photo.png")
    assert cli("people", "photo.png", "--plan", PLAN).exit_code == 4
    assert apply(PLAN.read_text()).exit_code == 4
    result = apply(PLAN.read_text().replace('"people": []', '"people": [{"box": [9, 9, 50, 90]}]'))
    assert (result.exit_code, choices(result)) == (0, {1: "redact"})


def test_a_stored_plan_of_version_1_still_works(photo):
    stored = ROOT / "tests/stored/plan-v1.json"
    plan = Plan.load(stored)
    assert json.loads(plan.to_json())["inputs"] == json.loads(stored.read_text())["inputs"]
    # PNG encoders differ between versions.
    plan.inputs[0].sha256 = hashlib.sha256(photo.read_bytes()).hexdigest()
    (result,) = protect(photo, plan=plan).results
    assert choices(result) == {1: "keep", 2: "remove", 3: "redact"}
    assert result.exit_code == 0
