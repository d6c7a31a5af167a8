"""Tiles, duplicates and SAM's windows, without the models."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from privkit import Box, Sighting
from privkit.testing import FakeModel, draw_people
from privkit_people import sam, search
from privkit_people.close_ups import plan_windows
from privkit_people.search import merging, small_people

sides = st.integers(400, 14000)
fractions = st.floats(0, 1)


def place(picture, size, across, down):
    left, top = round(across * (picture.width - size)), round(down * (picture.height - size))
    return Box(left, top, left + size, top + size)


def look(pixels, zoom, threshold):
    """Like a real detector, it shrinks the picture and so loses small people."""
    factor = max(1, int(max(pixels.shape) / (400 * zoom)))
    finds = FakeModel().find(np.asarray(Image.fromarray(pixels).reduce(factor)))
    return [Sighting(Box(*(edge * factor for edge in find.box))) for find in finds]


def lens(look, longest_side=400):
    return search.Lens(look, usual_side=400, glance_side=200, longest_side=longest_side)


def giving(*finds):
    """A detector that sees these in the whole of `EMPTY`, upright, and nothing in other views."""
    return lens(lambda pixels, *_: list(finds) if np.array_equal(pixels, EMPTY) else [])


EMPTY = np.random.default_rng(0).integers(0, 255, (240, 320, 3), np.uint8)
CAREFUL, SCOUT = lens(look), lens(look, longest_side=800)


@given(sides, sides, fractions, fractions)
def test_anyone_small_lies_whole_in_some_tile(width, height, across, down):
    picture = Box(0, 0, width, height)
    tiles, person = small_people.tiles(picture), place(picture, 290, across, down)
    assert all(tile.share_inside(picture) == 1 for tile in tiles)
    assert any(person.share_inside(tile) == 1 for tile in tiles) or max(width, height) < 2000


def test_a_large_photo_keeps_its_small_people_and_counts_each_once():
    large, on_a_seam, corner = (
        (2200, 300, 3400, 2800),
        (1360, 1000, 1392, 1060),
        (0, 2940, 32, 3000),
    )
    scene = draw_people([large, on_a_seam, corner], width=4000, height=3000)
    assert len(look(scene, 1, 0)) == 1
    found = search.find(CAREFUL, SCOUT, scene)
    assert len(found) == 3
    assert all(any(f.box.iou(Box(*b)) > 0.6 for f in found) for b in (large, on_a_seam, corner))


def test_the_sweep_mirrors_the_picture_and_its_boxes_back():
    scene, seen = draw_people([(10, 20, 50, 110)]), []

    def spy(pixels, zoom, threshold):
        seen.append((np.array_equal(pixels, scene[:, ::-1]), zoom != 1))
        return look(pixels, zoom, threshold)

    assert search.sweep(spy, scene) == FakeModel().find(scene)
    assert seen == [(True, True)]


def test_repeats_go_but_someone_in_the_background_stays():
    person = Sighting(Box(0, 0, 100, 200), 0.99)
    again, torso = Sighting(Box(2, 0, 100, 195), 0.9), Sighting(Box(0, 0, 100, 90), 0.4)
    behind = Sighting(Box(70, 10, 90, 50), 0.35)
    assert merging.distinct([behind, torso, again, person]) == [person, behind]


@given(sides, sides, st.lists(st.tuples(st.integers(1, 400), fractions, fractions), max_size=30))
def test_each_box_is_outlined_at_most_once_and_inside_its_window(width, height, people):
    picture = Box(0, 0, width, height)
    windows = plan_windows(picture, [place(picture, *person) for person in people], 512, 12)
    outlined = [box for _, members in windows for box in members]
    assert len(outlined) == len(set(outlined))
    assert len(windows) <= 7
    assert all(box.share_inside(window) == 1 for window, members in windows for box in members)


def test_a_doubtful_or_nearly_empty_mask_becomes_the_whole_box():
    box, bounds = Box(20, 20, 60, 80), Box(0, 0, 100, 100)
    guesses = np.full((3, 100, 100), -9, np.float32)
    assert sam.cautious_mask(box, bounds, guesses, 0.99).area == box.area
    guesses[0, 20:50, 30:50] = guesses[1, 50:80, 30:50] = 9
    assert sam.cautious_mask(box, bounds, guesses, 0.99).area == 60 * 20
    assert sam.cautious_mask(box, bounds, guesses, 0.5).area == box.area


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_photo_on_its_side_is_searched_upright_as_well(turns):
    upright = draw_people([(10, 20, 50, 110)])
    turned = np.rot90(upright, turns)

    def only_upright(pixels, zoom, threshold):
        return look(pixels, zoom, threshold) if np.array_equal(pixels, upright) else []

    (found,) = search.find(lens(only_upright), lens(only_upright), turned)
    assert found.box == FakeModel().find(turned.copy())[0].box
    assert found.mask.area == found.box.area


@given(sides, sides, st.lists(st.tuples(st.integers(4, 150), fractions, fractions), max_size=30))
def test_every_hint_gets_a_close_look(width, height, people):
    picture = Box(0, 0, width, height)
    hints = [Sighting(place(picture, *person)) for person in people]
    windows = list(small_people.windows(picture, hints))
    assert len(windows) <= len(hints)
    assert all(window.share_inside(picture) == 1 for window in windows)
    assert all(any(hint.box.share_inside(window) == 1 for window in windows) for hint in hints)


@pytest.mark.parametrize(
    ("size", "score", "hint", "is_found"),
    [
        (80, 0.35, None, True),
        (20, 0.35, None, False),
        (20, 0.35, 0.1, True),
        (20, 0.9, None, True),
        (80, 0.15, 0.1, False),
        (80, 0.15, 0.4, True),
        (80, None, 0.4, False),
        (80, None, 0.9, True),
    ],
)
def test_the_two_detectors_are_weighed_against_each_other(size, score, hint, is_found):
    box = Box(50, 50, 50 + size // 2, 50 + size)
    careful, scout = (giving(*[Sighting(box, each)] if each else []) for each in (score, hint))
    assert [each.box for each in search.find(careful, scout, EMPTY)] == [box] * is_found


@pytest.mark.parametrize(("score", "hint", "count"), [(0.35, 0, 2), (0.95, 0, 2), (0.95, 0.9, 3)])
def test_a_box_around_two_people_goes_unless_both_detectors_are_sure_of_it(score, hint, count):
    two = Sighting(Box(10, 20, 140, 230), 0.99), Sighting(Box(170, 30, 310, 230), 0.8)
    around = Box(5, 15, 315, 235)
    found = search.find(
        giving(*two, Sighting(around, score)), giving(Sighting(around, hint)), EMPTY
    )
    assert set(two) <= set(found)
    assert len(found) == count


@pytest.mark.parametrize("cut", [6, 20, 34])
def test_both_sides_of_someone_across_a_panoramas_seam_are_found(cut):
    def only_whole_people(pixels, zoom, threshold):
        return [each for each in look(pixels, zoom, threshold) if each.box.width >= 38]

    panorama = np.roll(draw_people([(40, 20, 80, 110)], width=240, height=120), -40 - cut, axis=1)
    found = search.find(lens(only_whole_people), lens(only_whole_people), panorama)
    sides = Box(0, 20, 40 - cut, 110), Box(240 - cut, 20, 240, 110)
    assert len(found) == 2
    assert all(any(each.region.box.iou(side) > 0.6 for each in found) for side in sides)
