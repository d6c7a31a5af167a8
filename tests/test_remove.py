"""Physical removal's own logic, on drawn people."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from privkit import INPAINTER, Box, Frame, Mask, Outline, PrivkitError, Sighting, Status
from privkit.testing import FakeModel, draw_people, draw_walk, installed
from privkit_people import carried
from privkit_removal.physical.filling import fill
from privkit_removal.physical.holes import holes_in
from privkit_removal.physical.options import RemoveOptions
from privkit_removal.physical.shadow import contact_shadow
from tests.helpers import TWO_PEOPLE, backend, person_pixels, protect_array, read, whole

SCENE = draw_people(TWO_PEOPLE)
THREE = [(10, 20, 50, 110), (53, 10, 90, 100), (93, 25, 135, 115)]


class Flat:
    """Fills with one colour, and remembers what it was shown."""

    def __init__(self, colour=(0, 0, 255), side=10_000):
        self.colour, self.side, self.seen = colour, side, []

    def inpaint(self, pixels, hole, seed, progress):
        self.seen.append(pixels)
        return np.full_like(pixels, self.colour)


def remove_with(inpainter, pixels=SCENE, use=None, **settings):
    with installed(backend("own", inpainter, INPAINTER)):
        use = {"inpainter": "own", **(use or {})}
        return protect_array(pixels, others="remove", use=use, **settings)


def is_reddish(pixels):
    return pixels[..., 0] > pixels[..., 1]


def test_body_remove_erases_by_default(cli, photo):
    run = cli("body", "remove", photo)
    assert run.exit_code == 0, run.stderr
    assert not is_reddish(read("photo.protected.png")).any()
    assert "person score where they stood" in run.stderr


def test_each_person_gets_their_own_choice(cli):
    scene = draw_people(THREE)
    cv2.imwrite("group.png", scene[..., ::-1])
    choices = [["--person", "1=keep"], ["--person", "2=cloak"], ["--others", "remove"]]
    for name, order in (("a.png", choices), ("b.png", choices[::-1])):
        words = [word for pair in order for word in pair]
        run = cli("apply", "group.png", *words, "--seed", 0, "-o", name)
        assert run.exit_code == 0, run.stderr
    output = read("a.png")
    assert np.array_equal(output, read("b.png"))
    change = np.abs(output.astype(int) - scene).max(axis=2)
    kept, cloaked, removed = (change[person_pixels(scene, box)] for box in THREE)
    assert kept.max() == 0
    assert 0 < cloaked.max() <= 8
    assert removed.mean() > 20
    assert "where they stood, before the perturbation" in run.stderr


def test_the_inpainter_sees_nobody_whatever_their_choice():
    inpainter = Flat()
    remove_with(inpainter, draw_people(THREE), people={1: "keep", 3: "redact"})
    assert inpainter.seen
    assert not any(is_reddish(crop).any() for crop in inpainter.seen)


def test_a_painted_person_is_tried_again_and_then_withheld():
    inpainter = Flat((200, 100, 100))
    output, result = remove_with(inpainter)
    assert output is None
    assert {check.check for check in result.checks if not check.passed} == {"nobody-there"}
    assert "attempt 3" in result.notices[-1]
    first, last = (
        (crop == 0).all(axis=2).sum() for crop in (inpainter.seen[0], inpainter.seen[-1])
    )
    assert last > first


def test_a_neighbours_cloak_cannot_hide_a_painted_person():
    # So faint a person that the cloak can take them out of the saved output.
    _, result = remove_with(Flat((112, 100, 100)), draw_people(THREE), people={1: "cloak"})
    assert result.status == Status.WITHHELD
    assert any("before the perturbation" in c.what and not c.passed for c in result.checks)


def test_an_inpainter_that_returns_something_else_is_an_error():
    inpainter = Flat()
    inpainter.inpaint = lambda pixels, *_: pixels / 255
    with pytest.raises(PrivkitError, match=r"must give a uint8 picture .* but gave float64"):
        remove_with(inpainter)


@pytest.mark.parametrize("wanted", [True, False])
def test_a_carried_bag_goes_too(wanted):
    bag = Box(130, 50, 155, 70)

    class WithBag(FakeModel):
        def find(self, pixels):
            return [
                replace(seen, carried=(bag,) * (seen.box.left > 60))
                for seen in super().find(pixels)
            ]

    with installed(backend("bags", WithBag())):
        output, _ = remove_with(
            Flat(), use={"finder": "bags"}, options={"remove": {"carried": wanted}}
        )
    assert (output[bag.slices] == (0, 0, 255)).all() == wanted


def test_a_thing_belongs_to_whoever_has_most_of_it_in_reach():
    left, right = Sighting(Box(0, 0, 40, 100)), Sighting(Box(50, 0, 90, 100))
    bag, far, parasol = Box(44, 40, 64, 60), Box(200, 0, 220, 20), Box(0, -20, 150, 30)
    people = carried.attach([left, right], [bag, far, parasol])
    assert [person.carried for person in people] == [(), (bag,)]


def test_people_who_fill_the_picture_become_grey():
    output, result = protect_array(draw_people([(-99, -99, 259, 219)]), others="remove")
    assert (output == 128).all()
    assert "no background" in result.notices[0]


def hole_of(leaving, staying=(), ground=None, **options):
    frame = Frame(np.full((400, 400, 3), 160, np.uint8) if ground is None else ground)
    return holes_in(frame, leaving, staying, RemoveOptions(**options), 0).erased


@pytest.mark.parametrize("frame", [6, 7, 19])
def test_a_hole_is_no_wider_than_doubt_requires(frame):
    body = draw_walk()[frame].repeat(5, 0).repeat(5, 1) > 0
    box, bounds = Box(50, 30, 270, 350), Box(0, 0, 400, 400)
    plain, outlined = (
        hole_of([Sighting(box, mask=mask)], shadow=False)
        for mask in (Mask(box, body), Outline(box, body, body, body))
    )
    for hole, margin in ((plain, 13), (outlined, 6)):
        least = Mask(box, body).widened(margin, bounds).within(bounds)
        assert hole[least].all()
        assert hole.sum() < 1.05 * least.sum()


def test_someone_who_stays_keeps_their_end_of_a_shared_shadow():
    ground = np.full((400, 400, 3), 160, np.uint8)
    ground[290:304, 120:260] = 80
    leaving, staying = (Sighting(Box(left, 100, left + 40, 300)) for left in (80, 260))
    hole = hole_of([leaving], [staying], ground)
    assert hole[295, 120:185].all()
    assert not hole[295, 195:].any()


def test_the_shadow_at_the_feet_is_taken_but_not_a_lawn_or_a_far_stain():
    ground = np.full((300, 300, 3), 160, np.uint8)
    person = Box(130, 50, 170, 250)
    own = Mask.filled(person)
    shadow, stain, lawn = Box(170, 238, 230, 256), Box(240, 265, 260, 275), Box(60, 235, 130, 255)
    ground[shadow.slices] = ground[stain.slices] = 90
    ground[lawn.slices] = (30, 120, 30)
    bounds = whole(ground)
    taken = contact_shadow(ground, own.within(bounds), person, own).within(bounds)
    assert taken[shadow.slices].all()
    assert not taken[stain.slices].any()
    assert not taken[lawn.grown(-5)._replace(right=115).slices].any()


def test_a_large_photo_is_worked_on_in_crops_and_keeps_its_grain():
    pixels = np.random.default_rng(0).normal(128, 12, (1500, 2000, 3)).astype(np.uint8)
    holes = np.zeros(pixels.shape[:2], bool)
    holes[200:900, 200:500] = holes[1300:1340, 1800:1820] = True
    inpainter = Flat(128, side=256)
    filled = fill(pixels, holes, holes, inpainter, 0, lambda fraction: None)
    assert [crop.shape[0] for crop in inpainter.seen] == [256, 40 + 2 * 32]
    assert np.array_equal(filled[~holes], pixels[~holes])
    assert filled[200:900, 200:500].std() == pytest.approx(12, rel=0.25)


@given(
    height=st.integers(1, 40),
    width=st.integers(1, 40),
    side=st.integers(1, 30),
    seed=st.integers(0, 99),
)
def test_any_size_is_filled_from_known_pixels_alone(height, width, side, seed):
    rng = np.random.default_rng(seed)
    first = rng.integers(0, 256, (height, width, 3), np.uint8)
    unknown = np.zeros((height, width), bool)
    unknown[rng.integers(height) :, rng.integers(width) :] = True
    holes = unknown & (rng.random(unknown.shape) < 0.7)
    second = np.where(unknown[..., None], 255 - first, first)
    one, other = (fill(each, holes, unknown, Flat(side=side), 0, print) for each in (first, second))
    assert np.array_equal(one[holes], other[holes])
    assert np.array_equal(one[~holes], first[~holes])
