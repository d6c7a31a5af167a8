"""One person, one number."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import privkit
from privkit import LANDMARKER, PERSON_FINDER, PERSON_SEGMENTER, Box, Landmarks, Mask, Sighting
from privkit._kinds.photo import MOST_PEOPLE
from privkit._people.parts import joined
from privkit.testing import FakeModel, draw_face, draw_people, installed
from tests.helpers import TWO_PEOPLE, USE, backend, protect, protect_array

BODY = Box(100, 100, 200, 400)
TRUNK, LEGS, DOUBLE = Box(105, 98, 195, 220), Box(105, 260, 200, 400), Box(115, 100, 220, 400)


def pose(head, legs=(150, 340)):
    points = np.zeros((33, 3), np.float32)
    points[:11, :2], points[11:, :2] = head, legs
    return Landmarks(points, np.ones(33, np.float32))


OWN = pose((150, 120))


@pytest.mark.parametrize(
    ("box", "score", "poses", "count"),
    [
        pytest.param(TRUNK, 0.95, {}, 1, id="a trunk, with no landmarks"),
        pytest.param(TRUNK, 0.95, {BODY: pose((150, 260))}, 2, id="someone above a shorter person"),
        pytest.param(Box(150, 100, 200, 220), 0.5, {}, 2, id="someone over a shoulder"),
        pytest.param(DOUBLE, 0.8, {BODY: OWN, DOUBLE: OWN}, 1, id="a double"),
        pytest.param(DOUBLE, 0.8, {}, 2, id="a double, with no landmarks"),
        pytest.param(DOUBLE, 0.8, {BODY: OWN, DOUBLE: pose((185, 120))}, 2, id="a neighbour"),
        pytest.param(DOUBLE, 0.97, {BODY: OWN, DOUBLE: OWN}, 2, id="someone right behind"),
        pytest.param(LEGS, 0.8, {BODY: OWN, LEGS: OWN}, 1, id="legs"),
        pytest.param(LEGS, 0.8, {BODY: OWN, LEGS: pose((150, 275))}, 2, id="a child in front"),
        pytest.param(LEGS, 0.8, {BODY: OWN}, 2, id="legs or a child"),
    ],
)
def test_a_box_joins_a_body_only_where_it_is_plainly_part_of_it(box, score, poses, count):
    assert len(joined([Sighting(BODY, 0.99), Sighting(box, score)], poses.get)) == count


def test_a_head_that_fits_two_bodies_does_not_make_them_one():
    finds = [Sighting(BODY), Sighting(BODY.moved(10, 0)), Sighting(Box(108, 100, 200, 180))]
    assert len(joined(finds, {}.get)) == 3


boxes = st.builds(
    lambda left, top, width, height: Box(left, top, left + width, top + height),
    *[st.integers(0, 12)] * 2,
    st.integers(30, 50),
    st.integers(10, 150),
)


@given(st.lists(boxes, max_size=6, unique=True), st.randoms(use_true_random=False))
def test_joining_loses_no_pixel_and_does_not_depend_on_the_order(places, random):
    finds = [Sighting(box, 0.8, Mask.filled(box)) for box in places]
    people = joined(finds, lambda box: pose((25, 15)))
    assert sorted(box for each in people for box in each.parts or [each.box]) == sorted(places)
    assert all(each.region.within(box).all() for each in people for box in each.parts)
    shuffled = joined(random.sample(finds, len(finds)), lambda box: pose((25, 15)))
    assert [each.parts for each in shuffled] == [each.parts for each in people]


class Halves(FakeModel):
    """It finds a trunk as well as its body, whose outline lacks that trunk."""

    body, trunk = Box(10, 20, 50, 110), Box(11, 20, 50, 60)

    def find(self, pixels):
        return [Sighting(self.body), Sighting(self.trunk), Sighting(Box(*TWO_PEOPLE[1]))]

    def segment(self, pixels, boxes):
        return [Mask.filled(box._replace(top=60) if box == self.body else box) for box in boxes]


def test_a_joined_person_is_hidden_whole_and_kept_whole():
    pixels, use = draw_people(TWO_PEOPLE), {"finder": "halves", "segmenter": "halves"}
    with installed(backend("halves", Halves(), PERSON_FINDER, PERSON_SEGMENTER)):
        hidden, result = protect_array(pixels, use=use)
        kept, _ = protect_array(pixels, use=use, people={1: "keep"})
    assert len(result.people) == 2
    assert (hidden[Halves.trunk.slices] == 0x60).all()
    assert np.array_equal(kept[:, :60], pixels[:, :60])


def test_a_named_finder_uses_landmarks_only_if_the_landmarker_is_named_too():
    class Doubling(FakeModel):
        def find(self, pixels):
            return [Sighting(BODY), Sighting(DOUBLE, 0.8)]

        def find_landmarks(self, pixels, boxes):
            return [OWN for _ in boxes]

    Image.fromarray(draw_people([BODY], width=300, height=420)).save("in.png")
    use = {role: name for role, name in USE.items() if role != "landmarker"} | {"finder": "twice"}
    with installed(backend("twice", Doubling(), PERSON_FINDER, LANDMARKER)):
        plans = [
            privkit.find_people("in.png", use=use | more) for more in ({}, {"landmarker": "twice"})
        ]
    assert [len(plan.inputs[0].people) for plan in plans] == [2, 1]


def test_a_lone_face_has_its_number_even_where_no_choice_needs_outlines():
    class Narrow(FakeModel):
        """By boxes alone, the face in the middle would be theirs."""

        def find(self, pixels):
            return [Sighting(Box(10, 10, 130, 118))]

        def segment(self, pixels, boxes):
            return [Mask.filled(box._replace(right=50)) for box in boxes]

    own, stranger = Box(18, 14, 42, 42), Box(58, 14, 82, 42)
    pixels = draw_face(draw_face(draw_people([]), own, 0), stranger, 1)
    Image.fromarray(pixels).save("in.png")
    use = {"finder": "narrow", "segmenter": "narrow"}
    with installed(backend("narrow", Narrow(), PERSON_FINDER, PERSON_SEGMENTER)):
        listed = privkit.find_people("in.png", use=USE | use).inputs[0].people
        _, result = protect_array(pixels, use=use, options={"redact": {"shape": "box"}})
    assert stranger.share_inside(Box(*listed[1].box)) == 1
    assert [tuple(each.box) for each in result.people] == [each.box for each in listed]


def test_a_crowd_past_the_limit_is_an_error_and_nothing_is_published():
    class Crowd(FakeModel):
        def find(self, pixels):
            return [Sighting(Box(10, 20, 50, 110))] * (MOST_PEOPLE + 1)

    Image.fromarray(draw_people(TWO_PEOPLE)).save("in.png")
    with installed(backend("crowd", Crowd())):
        report = protect("in.png", "out.png", use={"finder": "crowd"})
    assert report.exit_code == 1
    assert "at most 2,000" in report.results[0].verdict
    assert not Path("out.png").exists()
