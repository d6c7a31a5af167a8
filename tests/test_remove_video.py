"""Physical removal on video: drawn walkers over backgrounds that are known."""

import tracemalloc
from dataclasses import replace
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest

from privkit import Box, Clip, Evidence, Frame, Kind, Mask, Person, Sighting, Status
from privkit.testing import FakeModel, draw_people
from privkit_removal.physical.check import NOBODY_THERE
from privkit_removal.physical.options import RemoveOptions
from privkit_removal.physical.protector import Remove
from privkit_removal.physical.video.places import Places
from privkit_removal.physical.video.plates import bounds_of
from privkit_removal.physical.video.stencil import erased_share
from tests.helpers import protect_array

WIDTH, HEIGHT = 240, 136


def scenery(seed=0):
    """Green and blue blotches of several sizes. Only people are red."""
    rng = np.random.default_rng(seed)
    layers = [rng.normal(0, 22, (HEIGHT // n, 3 * WIDTH // n, 3)) for n in (4, 16)]
    size = (3 * WIDTH, HEIGHT + 16)
    scene = 130 + sum(cv2.resize(each, size, interpolation=cv2.INTER_CUBIC) for each in layers)
    scene[..., 0] = scene[..., 1] / 2
    return scene.clip(0, 255).astype(np.uint8)


def filmed(length, pan=0.0, seed=0):
    scene = scenery(seed)
    shifts = [np.float32([[1, 0, -pan * index], [0, 1, -8]]) for index in range(length)]
    views = [cv2.warpAffine(scene, s, (WIDTH, HEIGHT), flags=cv2.INTER_CUBIC) for s in shifts]
    return np.stack(views)


def figure(left, stride=0):
    drawn = np.zeros((HEIGHT, WIDTH), np.uint8)
    cv2.ellipse(drawn, (left + 10, 55), (9, 25), 0, 0, 360, 1, cv2.FILLED)
    for side in (-stride, stride):
        cv2.line(drawn, (left + 10, 70), (left + 10 + side, 100), 1, 6)
    return drawn.astype(bool)


def sighting(shape, basis="found"):
    box = bounds_of(shape)
    return Sighting(box, mask=Mask(box, shape[box.slices]), basis=basis)


def pasted(background, shapes, number=1, colour=(230, 40, 40)):
    """The frames with a striped figure in each, and that person."""
    frames, stripes = background.copy(), np.arange(HEIGHT)[:, None] // 6 % 2 == 0
    for frame, shape in zip(frames, shapes, strict=True):
        frame[shape], frame[shape & stripes] = colour, np.array(colour) * 0.7
    return frames, Person(number, dict(enumerate(map(sighting, shapes))))


def walk(length):
    return [figure(left) for left in np.linspace(10, 200, length).astype(int).tolist()]


class Speckles:
    """Fills differently at each call, and remembers what it was shown."""

    side = 10_000

    def __init__(self):
        self.seen = []

    def inpaint(self, pixels, hole, seed, progress):
        self.seen.append(pixels)
        grain = np.random.default_rng(seed).integers(0, 255, hole.shape, np.uint8)
        return cv2.GaussianBlur(np.dstack([grain // 2, grain, grain]), (0, 0), 1.5)


def task_for(clip, people, others=(), inpainter=None):
    return SimpleNamespace(
        clip=clip,
        people=people,
        everyone=[*people, *others],
        backends=SimpleNamespace(get=lambda role: inpainter),
        rng=np.random.default_rng(0),
        attempt=0,
        failed_before=set(),
        notice=lambda text: None,
        progress=lambda text, fraction=None: None,
    )


def removed(frames, people, others=(), inpainter=None):
    """Without an inpainter, it fails if anything has to be made up."""
    task = task_for(Clip.from_array(frames), people, others, inpainter)
    return np.stack([frame.pixels for frame in Remove().protect(task)])


def psnr(output, background, shapes):
    inside = np.stack(shapes)
    return cv2.PSNR(output[inside], background[inside])


def is_red(pixels):
    return pixels[..., 0].astype(int) - pixels[..., 1] > 30


@pytest.mark.parametrize(("pan", "least"), [(0, 45), (1.7, 36)])
def test_the_real_background_comes_back(pan, least):
    background, shapes = filmed(24, pan), walk(24)
    frames, walker = pasted(background, shapes)
    assert psnr(removed(frames, [walker], inpainter=Speckles()), background, shapes) > least


def test_the_fill_follows_the_exposure():
    gains = np.linspace(0.6, 1.1, 24)[:, None, None, None]
    background, shapes = (filmed(24) * gains).clip(0, 255).astype(np.uint8), walk(24)
    frames, walker = pasted(background, shapes)
    assert psnr(removed(frames, [walker]), background, shapes) > 38


def test_a_plain_wall_is_one_shot():
    background, shapes = np.full_like(filmed(16), 150), walk(16)
    frames, walker = pasted(background, shapes)
    assert np.array_equal(removed(frames, [walker]), background)


def test_a_limb_outside_the_mask_is_neither_left_nor_borrowed():
    shapes = [figure(10 + 8 * index, stride=index % 6 * 5) for index in range(24)]
    frames, walker = pasted(filmed(24), shapes)
    stiff = {i: sighting(figure(10 + 8 * i), "followed") for i in range(24) if i % 6 != 5}
    walker = replace(walker, sightings={**walker.sightings, **stiff})
    assert not is_red(removed(frames, [walker])).any()


def test_the_erased_shape_does_not_follow_the_stride():
    shapes = [figure(100, stride=abs(index % 12 - 6) * 4) for index in range(25)]
    frames, walker = pasted(filmed(25), shapes)
    clip = Clip.from_array(frames)
    places, task = Places([walker], clip, RemoveOptions(), 0), task_for(clip, [walker])
    first, *later = (erased_share(frame, places, task) for frame in list(clip)[4:-4])
    assert (first[np.any(shapes, axis=0)] == 1).all()
    assert all(np.array_equal(first, each) for each in later)


def boxed(person):
    return replace(person, sightings={i: Sighting(s.box) for i, s in person.sightings.items()})


def test_a_sign_that_someone_waits_behind_stays():
    shapes = [figure(left) for left in [*range(10, 100, 10), *[100] * 15]]
    background, sign = filmed(24), np.s_[:, 48:82, 92:128]
    background[sign] = (20, 220, 220)
    frames, waiter = pasted(background, shapes)
    frames[sign] = background[sign]
    assert cv2.PSNR(removed(frames, [boxed(waiter)])[sign], background[sign]) > 45


def test_what_stands_close_beside_someone_who_never_moves_stays():
    background, post = filmed(8), np.s_[:, 30:80, 84:87]
    background[post] = 250
    frames, stander = pasted(background, [figure(100)] * 8)
    assert removed(frames, [boxed(stander)], inpainter=Speckles())[post].min() > 240


def test_a_long_shadow_goes_with_its_walker():
    background, shapes = np.repeat(filmed(1) // 4 + 120, 24, axis=0), walk(24)
    shaded, shadows = background.copy(), np.zeros((24, HEIGHT, WIDTH), bool)
    for shadow, shape in zip(shadows, shapes, strict=True):
        shadow[98:110, bounds_of(shape).left :][:, :100] = True
    shaded[shadows] //= 2
    frames, walker = pasted(shaded, shapes)
    assert psnr(removed(frames, [boxed(walker)]), background, list(shadows)) > 35


def test_someone_who_was_not_found_is_not_copied_into_a_hole():
    frames, walker = pasted(filmed(24), walk(24))
    frames[12, 40:90, 40:60] = (230, 40, 40)
    output = removed(frames, [walker])
    assert not is_red(output[:10]).any()


@pytest.mark.parametrize("pan", [0, 2])
def test_what_was_never_seen_is_made_up_once_and_moves_with_the_camera(pan):
    shapes = [figure(140 - pan * index) for index in range(20)]
    frames, stander = pasted(filmed(20, pan), shapes)
    inpainter = Speckles()
    output = removed(frames, [stander], inpainter=inpainter)
    fills = np.stack([frame[shape] for frame, shape in zip(output, shapes, strict=True)])
    assert len(inpainter.seen) == 1
    assert np.abs(np.diff(fills.astype(int), axis=0)).mean() < 1


def test_the_background_is_fetched_from_far_away():
    shapes = [figure(100)] * 60 + [figure(left) for left in range(100, 220, 6)]
    background = filmed(len(shapes))
    frames, waiter = pasted(background, shapes)
    assert psnr(removed(frames, [waiter]), background, shapes) > 45


def test_nobodys_pixels_reach_the_fill_or_the_inpainter():
    shapes, beside = [figure(100)] * 12, [figure(left) for left in range(60, 156, 8)]
    fills, shown = [], []
    for colour in ((230, 40, 40), (250, 10, 120)):
        frames, kept = pasted(filmed(12), beside, 2, colour)
        frames, stander = pasted(frames, shapes, 1, colour)
        inpainter = Speckles()
        output = removed(frames, [stander], [kept], inpainter)
        spared = np.stack(beside) & ~np.stack(shapes)
        assert np.array_equal(output[spared], frames[spared])
        fills.append(output[~spared])
        shown.append(np.concatenate(inpainter.seen, axis=None))
    assert np.array_equal(*fills)
    assert np.array_equal(*shown)


def test_shots_are_never_mixed():
    first, stander = pasted(filmed(8), [figure(100)] * 8)
    outputs = [
        removed(np.concatenate([first, filmed(8, seed=seed)]), [stander], inpainter=Speckles())
        for seed in (1, 2)
    ]
    assert np.array_equal(outputs[0][:8], outputs[1][:8])


@pytest.mark.parametrize("pan", [0, 2])
def test_someone_found_only_part_of_the_time_is_not_pasted_back(pan):
    frames, stander = pasted(filmed(24, pan), [figure(140 - pan * index) for index in range(24)])
    found = {index: stander.sightings[index] for index in range(8, 16)}
    output = removed(frames, [replace(stander, sightings=found)], inpainter=Speckles())
    assert not is_red(output[8:16]).any()


def test_someone_who_came_back_through_a_passers_hole_is_kept_out_of_the_next_attempt():
    frames, stander = pasted(filmed(30), [figure(140)] * 30)
    frames, passer = pasted(frames, [figure(min(112, 40 + 8 * at)) for at in range(30)], 2)
    briefly = replace(stander, sightings={at: stander.sightings[at] for at in (27, 28)})
    task = task_for(Clip.from_array(frames), [briefly, passer], (), Speckles())
    first = np.stack([frame.pixels for frame in Remove().protect(task)])
    task.attempt, task.failed_before = 1, {1}
    second = np.stack([frame.pixels for frame in Remove().protect(task)])
    assert is_red(first[27]).any()
    assert not is_red(second[27]).any()


@pytest.mark.parametrize(("height", "width"), [(1, 1), (3, 50), (50, 2), (17, 23), (9, 900)])
def test_awkward_sizes_and_people_who_fill_the_picture(height, width):
    frames = np.full((3, height, width, 3), (230, 40, 40), np.uint8)
    boxes = [Box(0, 0, width, height), Box(-5, -5, width + 5, height + 5), Box(0, 0, 1, 1)]
    frames[2] = 90
    output = removed(frames, [Person(1, dict(enumerate(map(Sighting, boxes))))], (), Speckles())
    assert not is_red(output).any()


def test_memory_does_not_grow_with_the_length(monkeypatch):
    # Otherwise the short clip would have too few plates to compare as many at a time.
    monkeypatch.setattr("privkit_removal.physical.video.strays._PICKED_FROM", 2)
    background, shapes = filmed(5), walk(5)
    frames, walker = pasted(background, shapes)

    def peak(length):
        def decode():
            return (Frame(frames[index % 5].copy(), index) for index in range(length))

        clip = Clip(decode, kind=Kind.VIDEO, width=WIDTH, height=HEIGHT, length=length)
        person = Person(1, {index: walker.sightings[index % 5] for index in range(length)})
        tracemalloc.start()
        try:
            for _ in Remove().protect(task_for(clip, [person], inpainter=Speckles())):
                pass
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(5)  # Modules load on first use.
    assert peak(50) < 1.3 * peak(5)


class RedDetector:
    threshold = 0.5

    def __init__(self):
        self.calls = 0

    def detect(self, pixels, threshold):
        self.calls += 1
        red = is_red(pixels)
        return [Sighting(bounds_of(red))] if red.any() else []


def after_h264(frames):
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    encoder.width, encoder.height, encoder.pix_fmt = WIDTH, HEIGHT, "yuv420p"
    encoder.options = {"crf": "18"}
    pictures = [av.VideoFrame.from_ndarray(each).reformat(format="yuv420p") for each in frames]
    for index, picture in enumerate(pictures):
        picture.pts = index
    packets = [packet for each in [*pictures, None] for packet in encoder.encode(each)]
    decoded = [frame for each in [*packets, None] for frame in decoder.decode(each)]
    return np.stack([frame.to_ndarray(format="rgb24") for frame in decoded])


def failed_frames(original, saved, people, detector):
    evidence = Evidence(
        original=Clip.from_array(original),
        saved=Clip.from_array(after_h264(saved)),
        people=people,
        everyone=people,
        treated_by={},
        options=None,
        backends=SimpleNamespace(all=lambda role: {"red": detector}),
        sample={3},
    )
    return {each.frame for each in NOBODY_THERE.measure(evidence) if each.value > each.limit}


@pytest.mark.parametrize("basis", ["found", "followed", "assumed"])
def test_one_untreated_frame_fails_though_it_is_not_sampled_and_other_places_are_empty(basis):
    background = filmed(24)
    frames, walker = pasted(background, walk(24))
    walker = Person(1, {i: replace(seen, basis=basis) for i, seen in walker.sightings.items()})
    nobody = Person(2, dict.fromkeys(range(24), Sighting(Box(0, 0, 40, 25), basis="followed")))
    detector, saved = RedDetector(), background.copy()
    assert not failed_frames(frames, saved, [walker, nobody], detector)
    assert detector.calls <= 7
    saved[13] = frames[13]
    assert failed_frames(frames, saved, [walker, nobody], detector) == {13}


def test_a_found_person_left_in_place_fails_even_if_the_detector_misses_them():
    frames, walker = pasted(filmed(6), walk(6))
    blind = SimpleNamespace(threshold=0.5, detect=lambda pixels, threshold: [])
    assert failed_frames(frames, frames, [walker], blind) == set(range(6))


def test_background_that_stays_inside_a_whole_box_is_no_failure():
    background, shapes = filmed(6), walk(6)
    frames = np.where(np.stack(shapes)[..., None], np.uint8([230, 40, 40]), background)
    boxed = Person(1, dict(enumerate(Sighting(bounds_of(shape)) for shape in shapes)))
    assert not failed_frames(frames, background, [boxed], RedDetector())


def test_a_clip_is_published_with_a_promise_of_its_own():
    frames = np.stack([draw_people([(left, 30, left + 30, 100)]) for left in range(10, 120, 10)])
    output, result = protect_array(frames, others="remove", seed=0)
    assert result.status == Status.PUBLISHED
    assert not any(FakeModel().find(frame) for frame in output)
    assert "unlike" not in {check.check for check in result.checks}
