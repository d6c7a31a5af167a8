"""Faces in the engine, and `face redact`, on drawn people."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import privkit
from privkit import FACE_FINDER, PERSON_FINDER, PERSON_SEGMENTER, Box, Face, Mask, Sighting
from privkit._people.faces import hand_out
from privkit._plugins.registry import registry
from privkit.testing import FakeModel, check_protector, draw_face, draw_people, installed
from tests.helpers import TWO_PEOPLE, USE, Idle, backend, protect, protect_array, read

FACES = [Box(18, 30, 42, 58), Box(98, 20, 122, 48)]
LONE = Box(58, 80, 82, 108)
GREY = 0x60


def scene(*faces, people=TWO_PEOPLE):
    pixels = draw_people(people)
    for identity, box in enumerate(faces):
        pixels = draw_face(pixels, box, identity)
    return pixels


def is_covered(pixels, box):
    return bool((pixels[box.slices] == GREY).all())


class SecondBox(FakeModel):
    """Person 2 is a surer find on the head of person 1, too narrow to be joined with them."""

    def find(self, pixels):
        return [Sighting(Box(*TWO_PEOPLE[0]), 0.5), Sighting(Box(17, 20, 45, 66), 0.99)]

    def find_faces(self, pixels):
        return [*super().find_faces(pixels), Face(Box(22, 52, 38, 70), score=0.3)]


SECOND_BOX = backend("second-box", SecondBox(), PERSON_FINDER, FACE_FINDER)
USE_SECOND_BOX = dict.fromkeys(("finder", "face-finder"), SECOND_BOX.name)


def absent(name, role):
    model = privkit.Model(name, (privkit.ModelFile("none.onnx"),), licence="MIT")
    return privkit.Backend(name, roles=(role,), load=lambda setup: FakeModel(), models=(model,))


def test_face_redact_covers_faces_and_loads_no_body_model():
    pixels = scene(*FACES)
    with installed(backend("unused", None, PERSON_FINDER, PERSON_SEGMENTER)):
        use = {"finder": "unused", "segmenter": "unused"}
        output, result = protect_array(pixels, others="redact-face", use=use)
    assert all(is_covered(output, face) for face in FACES)
    assert np.array_equal(output[70:], pixels[70:])
    assert [each.name for each in result.backends] == ["fake"]
    assert [person.box for person in result.people] == [list(face) for face in FACES]


@pytest.mark.parametrize("style", ["solid", "blur", "pixelate"])
def test_each_style_keeps_the_contract(style):
    check_protector(registry().protectors["redact-face"], options={"style": style})


def test_the_command_reports_nobody_where_there_is_no_face(cli, photo):
    assert cli("face", "redact", photo).exit_code == 4
    assert not Path("photo.protected.png").exists()


def test_numbers_are_those_of_people_with_lone_faces_last(cli):
    pixels = scene(*FACES, LONE)
    Image.fromarray(pixels).save("in.png")
    listed = cli("people", "in.png").stdout
    assert "3 people" in listed
    assert "person 2  x 90-130" in listed
    assert cli("face", "redact", "in.png", "--only", 2, "-o", "2.png").exit_code == 0
    assert cli("face", "redact", "in.png", "--except", 3, "-o", "3.png").exit_code == 0
    assert [is_covered(read("2.png"), face) for face in (*FACES, LONE)] == [False, True, False]
    assert [is_covered(read("3.png"), face) for face in (*FACES, LONE)] == [True, True, False]


def test_a_body_method_also_hides_a_face_whose_body_was_not_found():
    output, result = protect_array(scene(*FACES, LONE))
    assert is_covered(output, LONE)
    assert [person.notes for person in result.people] == [[], [], ["Only a face was found."]]


def test_a_doubtful_lone_face_is_for_face_methods_only():
    class Doubting(FakeModel):
        def find_faces(self, pixels):
            return [replace(face, score=0.5) for face in super().find_faces(pixels)]

    with installed(backend("doubting", Doubting(), FACE_FINDER)):
        use = {"face-finder": "doubting"}
        bodies, _ = protect_array(scene(*FACES, LONE), use=use)
        faces, _ = protect_array(
            scene(*FACES, LONE), use=use, others="redact-face", people={1: "keep"}
        )
    assert not is_covered(bodies, LONE)
    assert is_covered(faces, LONE)
    assert is_covered(faces, FACES[1])


def test_someone_who_shows_no_face_gets_their_head_redacted():
    pixels = scene(FACES[0])
    output, result = protect_array(pixels, others="keep", people={2: "face"})
    assert is_covered(output, Box(100, 16, 120, 45))
    assert np.array_equal(output[75:], pixels[75:])
    assert result.people[1].notes == ["Got 'redact-face' in place of 'face': no face shows"]


def test_a_face_over_a_kept_persons_shoulder_is_not_theirs():
    body, stranger = Box(10, 10, 80, 118), Box(52, 12, 78, 40)

    class Wide(FakeModel):
        def find(self, pixels):
            return [Sighting(body, mask=Mask.filled(Box(10, 10, 48, 118)))]

    with installed(backend("wide", Wide())):
        output, result = protect_array(
            scene(stranger, people=[]),
            others="redact-face",
            people={1: "keep"},
            use={"finder": "wide"},
        )
    assert is_covered(output, stranger)
    assert [person.choice for person in result.people] == ["keep", "redact-face"]


def test_a_body_method_covers_a_face_that_lies_in_a_box_but_outside_its_mask():
    class Wide(FakeModel):
        def find(self, pixels):
            return [Sighting(Box(10, 10, 90, 118), mask=Mask.filled(Box(10, 10, 40, 118)))]

    stranger = Box(60, 12, 86, 40)
    with installed(backend("wide", Wide())):
        output, _ = protect_array(scene(stranger, people=[]), use={"finder": "wide"})
    assert is_covered(output, stranger)


@pytest.mark.parametrize("number", [1, 2])
def test_either_of_two_boxes_on_one_person_hides_their_face(number):
    with installed(SECOND_BOX):
        output, _ = protect_array(
            scene(FACES[0]), others="keep", people={number: "redact-face"}, use=USE_SECOND_BOX
        )
    assert is_covered(output, FACES[0])


@pytest.mark.parametrize("line", [0, 1])
def test_deleting_a_second_box_from_the_plan_leaves_the_face_to_the_other(line):
    Image.fromarray(scene(FACES[0], people=TWO_PEOPLE[:1])).save("in.png")
    with installed(SECOND_BOX):
        plan = privkit.find_people("in.png", use=USE | USE_SECOND_BOX)
        del plan.inputs[0].people[line]
        protect("in.png", "out.png", plan=plan, others="redact-face", use=USE_SECOND_BOX)
    assert is_covered(read("out.png"), FACES[0])


@pytest.mark.parametrize("choice", ["redact-face", "face"])
def test_a_drawn_box_is_covered_whole_whatever_faces_are_in_it(choice):
    Image.fromarray(scene(LONE, people=[])).save("in.png")
    plan, drawn = privkit.find_people("in.png", use=USE), Box(55, 5, 85, 115)
    plan.inputs[0].people.append(privkit.PlannedPerson(box=drawn, choice=choice))
    protect("in.png", "out.png", plan=plan, others="keep")
    assert is_covered(read("out.png"), drawn)


def test_the_numbers_of_faces_are_not_offered_as_peoples(cli):
    Image.fromarray(scene(*FACES)).save("in.png")
    printed = cli("face", "redact", "in.png").stderr
    assert ("face 2 " in printed, "person 2" in printed) == (True, False)
    assert "take those of 'privkit people'" in printed


def test_the_second_search_catches_a_missed_face():
    class Missing(FakeModel):
        def find_faces(self, pixels):
            return super().find_faces(pixels)[:1]

    with installed(backend("missing", Missing(), FACE_FINDER)):
        output, result = protect_array(
            scene(*FACES), others="redact-face", use={"face-finder": "missing"}
        )
    assert all(is_covered(output, face) for face in FACES)
    assert [person.found_by for person in result.people] == ["face-search", "sweep"]


def test_a_plugins_face_method_is_judged_on_the_face():
    class Black(privkit.FrameProtector):
        name, needs_bodies, needs_masks = "black", False, False

        def protect_frame(self, pixels, people, task):
            for person in people:
                pixels[person.head.within(task.clip.box)] = 0
            return pixels

    idle = type("IdleFace", (Idle,), {"needs_bodies": False})
    with installed(Black, idle):
        statuses = [
            protect_array(scene(*FACES), others=name, people={1: name})[1].status
            for name in ("black", "idle")
        ]
    assert statuses == ["published", "withheld"]


def test_a_plan_keeps_lone_faces_and_takes_boxes_by_hand():
    Image.fromarray(scene(*FACES, LONE)).save("in.png")
    plan = privkit.find_people("in.png", use=USE)
    plan.others, missed = "redact-face", Box(135, 80, 155, 106)
    plan.inputs[0].people[2].choice = "keep"
    plan.inputs[0].people.append(privkit.PlannedPerson(box=missed))
    (result,) = protect("in.png", "out.png", plan=plan).results
    assert len(result.people) == 4
    assert [is_covered(read("out.png"), box) for box in (*FACES, LONE, missed)] == [1, 1, 0, 1]


def test_a_lone_face_deleted_from_the_plan_stays():
    Image.fromarray(scene(*FACES, LONE)).save("in.png")
    plan = privkit.find_people("in.png", use=USE)
    del plan.inputs[0].people[2]
    assert protect("in.png", "out.png", plan=plan, others="redact-face").exit_code == 0
    assert not is_covered(read("out.png"), LONE)


def test_bodies_are_hidden_with_a_notice_where_no_face_finder_can_be_had(monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", "nowhere")
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    use = {role: name for role, name in USE.items() if role != "face-finder"}
    output, result = privkit.protect_array(scene(*FACES), use=use, offline=True)
    assert output is not None
    assert result.notices[0].startswith("Faces were not searched for. Model 'yunet'")
    with pytest.raises(privkit.ModelError, match="yunet"):
        privkit.protect_array(scene(*FACES), use=use, others="redact-face", offline=True)


def test_a_named_face_finder_is_never_passed_over():
    with installed(absent("gone", FACE_FINDER)), pytest.raises(privkit.ModelError, match="gone"):
        protect_array(scene(*FACES), use={"face-finder": "gone"})


def test_audit_fails_a_face_that_is_still_recognized():
    Image.fromarray(scene(*FACES)).save("in.png")
    Image.fromarray(draw_face(scene(*FACES), FACES[0], 7)).save("half.png")
    (result,) = privkit.audit("in.png", "half.png", others="face", use=USE).results
    failed = {
        check.person
        for check in result.checks
        if check.check == "unrecognized" and not check.passed
    }
    assert (result.status, failed) == ("not-passed", {2})


boxes = st.builds(
    lambda left, top, width, height: Box(left, top, left + width, top + height),
    *[st.integers(0, 60)] * 2,
    *[st.integers(1, 90)] * 2,
)


@given(st.lists(boxes, max_size=5, unique=True), st.lists(boxes, max_size=5, unique=True))
def test_every_face_goes_to_whoever_holds_it_or_stays_free(bodies, heads):
    people = [privkit.Person(n, {0: Sighting(box)}) for n, box in enumerate(bodies, 1)]
    people, free = hand_out({0: [Face(box) for box in heads]}, people, Box(0, 0, 150, 150))
    owners = [seen for person in people if (seen := person.sightings[0]).face]
    owned = {seen.face.box for seen in owners}
    assert sorted([*owned, *(face.box for face in free[0])]) == sorted(heads)
    assert all(seen.face.box.share_inside(seen.box) > 0.2 for seen in owners)


@given(boxes)
def test_a_head_is_the_top_of_a_person_and_all_of_a_squat_one(box):
    head = Sighting(box).head
    assert head.box[:3] == box[:3]
    assert box.height / 4 <= head.box.height <= box.height
    assert head.box == box or box.height > 1.5 * box.width
