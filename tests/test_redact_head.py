"""The choice `redact-head`, on drawn people."""

import cmath

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from privkit import Box, Face
from privkit.testing import check_protector, draw_face, draw_people, installed
from privkit_redact.head import head_mask
from privkit_redact.protector import RedactFace, RedactHead
from tests.helpers import person_pixels, protect_array

GREY = 0x60
FACE = Box(58, 40, 82, 70)
PORTRAIT = draw_face(draw_people([(50, 28, 90, 118)]), FACE, 0)


def face_at(degrees, nose=0):
    turn = cmath.rect(1, np.radians(degrees))
    points = [200 + 200j + turn * z for z in (-20 - 12j, 20 - 12j, nose + 8j, -15 + 26j, 15 + 26j)]
    return Face(Box(150, 150, 250, 250), tuple((z.real, z.imag) for z in points)), turn


def holds(mask, point):
    return bool(mask.within(Box(0, 0, 400, 400))[round(point.imag), round(point.real)])


@given(st.integers(-180, 180))
def test_the_cover_holds_crown_and_ears_and_spares_the_chest_at_any_tilt(degrees):
    face, turn = face_at(degrees)
    mask = head_mask(face)
    assert mask.within(face.box).all()
    assert all(holds(mask, 200 + 200j + turn * place) for place in (-95j, -70, 70))
    assert not holds(mask, 200 + 200j + turn * 85j)


def test_the_cover_of_a_profile_reaches_the_back_of_the_head():
    mask = head_mask(face_at(0, nose=25)[0])
    assert (holds(mask, 105 + 190j), holds(mask, 270 + 190j)) == (True, False)


@pytest.mark.parametrize("style", ["solid", "blur"])
def test_it_keeps_the_contract(style):
    check_protector(RedactHead, options={"style": style})


def test_it_covers_the_hair_that_a_face_cover_leaves():
    hair = np.s_[29:34, 60:80]
    head, face = (protect_array(PORTRAIT, others=n)[0] for n in ("redact-head", "redact-face"))
    assert (head[hair] == GREY).all()
    assert np.array_equal(face[hair], PORTRAIT[hair])
    assert np.array_equal(head[85:], PORTRAIT[85:])


def test_bare_hair_fails_the_check():
    class FaceOnly(RedactHead):
        name = "face-only"

        def protect(self, task):
            return RedactFace().protect(task)

    with installed(FaceOnly):
        assert protect_array(PORTRAIT, others="face-only")[1].status == "withheld"


def test_a_kept_neighbour_shows_where_hair_might_have_been():
    pair = draw_face(draw_people([(54, 28, 86, 118), (90, 28, 120, 118)]), FACE, 0)
    output, result = protect_array(pair, others="redact-head", people={2: "keep"})
    assert result.status == "published"
    assert (output[FACE.slices] == GREY).all()
    theirs = person_pixels(pair)[:, 90:]
    assert np.array_equal(output[:, 90:][theirs], pair[:, 90:][theirs])
