import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from privkit import Box, Clip, Person, Sighting
from privkit.testing import draw_people, installed
from privkit_redact.cover import Covers
from privkit_redact.options import RedactOptions
from privkit_redact.protector import Redact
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
