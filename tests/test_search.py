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

sides = st.integers(400, 14000)
fractions = st.floats(0, 1)


def place(picture, size, across, down):
    left, top = round(across * (picture.width - size)), round(down * (picture.height - size))
    return Box(left, top, left + size, top + size)


def look(pixels, zoom, threshold):
    """Like a real detector, it shrinks the picture and so loses small people."""
    factor = max(1, max(pixels.shape) // 400)
    finds = FakeModel().find(np.asarray(Image.fromarray(pixels).reduce(factor)))
    return [Sighting(Box(*(edge * factor for edge in find.box))) for find in finds]


@given(sides, sides, fractions, fractions)
def test_anyone_small_lies_whole_in_some_tile(width, height, across, down):
    picture = Box(0, 0, width, height)
    tiles, person = search.tiles(picture), place(picture, 290, across, down)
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
    found = search.find(look, scene)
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
    assert search.distinct([behind, torso, again, person]) == [person, behind]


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

    (found,) = search.find(only_upright, turned)
    assert found.box == FakeModel().find(turned.copy())[0].box
    assert found.mask.area == found.box.area
