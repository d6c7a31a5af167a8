import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from privkit import Box, Clip, Mask, Person, Sighting, steady_boxes
from privkit.testing import draw_people, installed
from privkit_redact.cover import Covers
from privkit_redact.options import RedactOptions
from privkit_redact.protector import Redact
from privkit_redact.shapes import box_around, outline_around
from tests.helpers import TWO_PEOPLE, painter, person_pixels, protect, protect_array

SCENE = draw_people(TWO_PEOPLE)
STYLES = ["solid", "blur", "pixelate"]
boxes = st.builds(
    lambda left, top, width, height: Box(left, top, left + width, top + height),
    st.integers(0, 120),
    st.integers(0, 60),
    st.integers(1, 40),
    st.integers(1, 60),
)


def test_the_default_is_solid_and_covers_beyond_the_outline():
    output, _ = protect_array(SCENE)
    assert (output[SCENE[..., 0] != SCENE[..., 1]] == 0x60).all()
    assert (output[65, 7:53] == 0x60).all()


@pytest.mark.parametrize("style", STYLES)
def test_blur_and_pixelate_carry_a_warning(photo, style):
    (result,) = protect(photo, "out.jpg", options={"redact": {"style": style}}).results
    assert result.status == "published"
    assert ("can still be re-identified" in result.caveats[0]) == (style != "solid")


@pytest.mark.parametrize("style", STYLES)
def test_one_pixel_left_fails_the_check(style):
    scene = SCENE.copy()
    scene[60, 30] = (252, 240, 240)

    class Leaky(Redact):
        name = "leaky"

        def protect(self, task):
            (frame,) = super().protect(task)
            pixels = frame.pixels.copy()
            pixels[60, 30] = scene[60, 30]
            yield frame.with_pixels(pixels)

    with installed(Leaky):
        _, result = protect_array(scene, others="leaky", options={"leaky": {"style": style}})
    counts = [check.value for check in result.checks if check.check == "pixels-replaced"]
    assert (counts, result.status) == ([1, 0], "withheld")


def test_a_neighbours_method_may_paint_over_a_redaction():
    scene = draw_people([(10, 20, 50, 110), (53, 20, 90, 110)])

    class Wide(painter("wide", 0)):
        def protect_frame(self, pixels, people, task):
            pixels[people[0].box.grown(6).slices] = 190
            return pixels

    with installed(Wide):
        assert protect_array(scene, people={2: "wide"})[1].status == "published"


def test_a_blur_holds_nothing_of_the_surroundings():
    around = SCENE.copy()
    around[:, :8] = around[:, 52:60] = 0
    blurred = [protect_array(s, options={"redact": {"style": "blur"}})[0] for s in (SCENE, around)]
    assert np.array_equal(*(output[person_pixels(SCENE)] for output in blurred))


@given(st.lists(boxes, min_size=1, max_size=4), st.sampled_from(STYLES))
def test_painting_covers_every_box_whatever_their_order(people, style):
    canvases = [np.full_like(SCENE, 255), np.full_like(SCENE, 255)]
    for canvas, order in zip(canvases, (people, people[::-1]), strict=True):
        cast = [Person(number, {0: Sighting(box)}) for number, box in enumerate(order, 1)]
        Covers(cast, Clip.from_array(SCENE), RedactOptions(style=style)).paint(canvas, SCENE, 0)
    assert np.array_equal(*canvases)
    assert all((canvases[0][box.slices] != 255).all() for box in people)


def painted(tracks, frames=1, **options):
    """Covers of level 96 on black. A track is a person's sightings."""
    canvases = np.zeros((frames, 120, 320, 3), np.uint8)
    clip = Clip.from_array(canvases.copy() if frames > 1 else canvases[0].copy())
    people = [Person(number, track) for number, track in enumerate(tracks, 1)]
    covers = Covers(people, clip, RedactOptions(**options))
    for index, canvas in enumerate(canvases):
        covers.paint(canvas, canvas, index)
    return canvases[..., 0]


def walker(stride, frames=60):
    halves = [round(8 + stride * abs(np.sin(i * np.pi / 13))) for i in range(frames)]
    return {
        i: Sighting(Box(60 + 3 * i - half, 20, 60 + 3 * i + half, 100))
        for i, half in enumerate(halves)
    }


@given(boxes, st.integers(1, 30), st.integers(0, 99))
def test_a_shape_wholly_covers_what_it_hides(box, margin, seed):
    bounds = Box(0, 0, 140, 100)
    speckled = Mask(box, np.random.default_rng(seed).random((box.height, box.width)) < 0.05)
    for hidden, shape in (
        (speckled, outline_around(speckled, margin, bounds)),
        (Mask.filled(box), box_around(box, margin, bounds, rounded=True)),
        (Mask.filled(box), box_around(box, margin, bounds, rounded=False)),
    ):
        opaque = Mask(shape.box, shape.depth >= 0.5).within(bounds)
        assert opaque[hidden.within(bounds)].all()


@pytest.mark.parametrize("shape", ["mask", "rounded"])
def test_a_curved_edge_is_blended_and_a_lone_cover_has_no_rim(shape):
    (canvas,) = painted([{0: Sighting(Box(20, 20, 60, 100))}], shape=shape)
    assert len(np.unique(canvas)) > 5
    assert (canvas.max(), canvas[15, 15]) == (96, 0)


@pytest.mark.parametrize("rim", [True, False])
def test_a_rim_outlines_the_nearer_of_two_covers(rim):
    near, far = Box(40, 30, 80, 110), Box(60, 10, 110, 90)
    (canvas,) = painted([{0: Sighting(near)}, {0: Sighting(far)}], rim=rim)
    assert (canvas[near.slices] == 96).all()
    assert (canvas[60, 80:90].max() > 120) == rim
    assert canvas[far.slices].min() == 96


@given(st.dictionaries(st.integers(0, 40), boxes), st.sampled_from([1, 10, 60]))
def test_a_steady_box_holds_the_box_that_it_stands_for(given_boxes, fps):
    steady = steady_boxes(given_boxes, fps)
    assert steady.keys() == given_boxes.keys()
    assert all(box.share_inside(Box.around(*steady[at])) == 1 for at, box in given_boxes.items())


@pytest.mark.parametrize("shape", ["rounded", "box"])
def test_a_cover_in_a_video_shows_neither_the_rhythm_nor_the_length_of_a_stride(shape):
    short, long = (painted([walker(stride)], 60, shape=shape)[10:-10] for stride in (6, 15))
    areas = long.sum(axis=(1, 2)) / 96
    assert np.ptp(areas) < 0.002 * areas.mean()
    assert np.abs(short.astype(int) - long).max() <= 10


def test_a_cover_in_a_video_holds_what_they_carry():
    bag = Box(100, 70, 130, 105)
    track = {i: Sighting(Box(70, 20, 100, 100), carried=(bag,) * (i % 4 == 0)) for i in range(9)}
    assert (painted([track], 9, shape="rounded")[:, *bag.slices] == 96).all()
