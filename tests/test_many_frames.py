import tracemalloc

import numpy as np

from privkit import Clip, Frame, Kind, Stage
from privkit._protect.spool import spool
from privkit.testing import FakeModel, draw_people, installed
from tests.helpers import Idle, backend, painter, person_pixels, protect_array


def walk(frames=8):
    """One person walks right throughout, and another enters on their left at frame 3."""
    casts = [
        [(70 + 3 * i, 10, 110 + 3 * i, 100), *([(5, 20, 45, 110)] if i >= 3 else [])]
        for i in range(frames)
    ]
    return np.stack([draw_people(cast) for cast in casts]), casts


def test_people_keep_their_number_and_choice_through_a_clip():
    clip, casts = walk()
    with installed(painter("dark", 5)):
        output, result = protect_array(clip, people={1: "keep"}, others="dark")
    assert [(p.first_frame, p.last_frame) for p in result.people] == [(0, 7), (3, 7)]
    for before, after, (walker, *others) in zip(clip, output, casts, strict=True):
        kept = person_pixels(before, walker)
        assert np.array_equal(after[kept], before[kept])
        assert all((after[person_pixels(before, box)] == 5).all() for box in others)


def test_the_sweep_covers_frames_that_the_finder_missed():
    clip, _ = walk()

    class Blinking(FakeModel):
        def find(self, pixels):
            blinks = any(np.array_equal(pixels, clip[index]) for index in (4, 5))
            return [] if blinks else super().find(pixels)

    with installed(backend("blinking", Blinking()), painter("dark", 5)):
        output, _ = protect_array(clip, others="dark", use={"finder": "blinking"})
    assert all((b[person_pixels(a)] == 5).all() for a, b in zip(clip, output, strict=True))


def test_one_untreated_frame_withholds_the_clip():
    class Lapse(painter("lapse", 5)):
        def protect(self, task):
            for before, after in zip(task.clip, super().protect(task), strict=True):
                yield before if before.index == 6 else after

    with installed(Lapse):
        assert protect_array(walk()[0], others="lapse")[1].status == "withheld"


def test_keep_does_not_pass_to_a_stranger_in_the_same_place_after_a_cut():
    scene = draw_people([(70, 10, 110, 100)])
    _, result = protect_array(np.stack([scene, scene - 55]), people={1: "keep"})
    assert [(p.choice, p.first_frame) for p in result.people] == [("keep", 0), ("redact", 1)]


def test_a_later_stage_can_make_several_passes():
    class TwoPasses(Idle):
        def protect(self, task):
            level = sum(1 for _ in task.clip)
            return (frame.with_pixels(np.full_like(frame.pixels, level)) for frame in task.clip)

    with installed(TwoPasses, painter("first", 0, stage=Stage.ERASE)):
        output, _ = protect_array(walk()[0], others="first+idle")
    assert (output == 8).all()


def test_spooling_keeps_frames_out_of_memory_and_passes_apart():
    def frames():
        return (Frame(np.full((200, 200, 3), i, np.uint8), i, i / 7) for i in range(200))

    source = Clip(frames, kind=Kind.VIDEO, width=200, height=200, length=200)
    tracemalloc.start()
    spooled = spool(((frame, ~frame.pixels) for frame in source), source)
    pairs = [
        (a.pixels[0, 0, 0], b.pixels[-1, -1, 2], b.time)
        for a, b in zip(spooled, spooled, strict=True)
    ]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert pairs == [(255 - i, 255 - i, i / 7) for i in range(200)]
    assert peak < 20 * 200 * 200 * 3
