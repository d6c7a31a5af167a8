"""What reaches the body generator, what comes back, and how that is judged."""

import shutil
from itertools import combinations, permutations

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import privkit
from privkit import PERSON_FINDER, Box, Mask, Sighting, Status
from privkit.testing import check_protector, draw_face, draw_people, installed
from privkit_swap import likeness, roles
from privkit_swap.check import COARSE_LIMIT, COPIED_LIMIT
from privkit_swap.layout import Figure, plan_crop, touching
from privkit_swap.protector import Swap
from tests import avatar_rig
from tests.helpers import SAMPLE, backend, person_pixels, read, whole
from tests.swap_rig import (
    ANNOTATING,
    QUICK,
    SCENE,
    Spy,
    ellipse,
    inverted,
    noise,
    published,
    same_orders,
    swap,
)
from tests.test_face_remove import save_portraits

pytestmark = pytest.mark.usefixtures("with_swap_models")


@settings(max_examples=6)
@given(seed=st.integers(0, 2**32), width=st.sampled_from([45, 130, 600]), count=st.integers(1, 3))
def test_peoples_pixels_reach_the_output_only_through_the_controls(seed, width, count):
    """Crops are enlarged or shrunk. Of several people, the first is kept."""
    rng, people = np.random.default_rng(seed), []
    for left in sorted(rng.choice(range(0, width // 2, width // 8), count, replace=False).tolist()):
        box = Box(left, 5, left + width // 3, int(rng.integers(10, 35)))
        people.append(Sighting(box, mask=Mask(box, rng.random((box.height, box.width)) < 0.8)))
    first = noise(40, width, seed)
    choices = {1: "keep"} if count > 1 else {}
    one, other = (
        swap(pixels, Spy(True, people), people=choices)[0]
        for pixels in (first, inverted(first, people))
    )
    masks = [seen.region.within(whole(first)) for seen in people]
    kept = masks[0] & ~np.any(masks[1:], axis=0) if count > 1 else np.zeros_like(masks[0])
    assert np.array_equal(one[~kept], other[~kept])
    assert np.array_equal(one[kept], first[kept])
    assert (one != first).any(axis=2)[masks[-1]].mean() > 0.99


def test_the_controls_do_carry_the_persons_own_pixels():
    people, scene = [ellipse(20, 10, 60, 90)], noise(100, 80)
    one, other = (swap(each, Spy(people=people))[0] for each in (scene, inverted(scene, people)))
    assert not np.array_equal(one, other)


@pytest.mark.parametrize("choice", ["keep", "swap", "face"])
@pytest.mark.parametrize("inner_edges", [False, True])
def test_a_neighbour_reaches_neither_the_controls_nor_the_guide(choice, inner_edges):
    """One who is not swapped may even overlap."""
    left = 72 if choice == "swap" else 50
    people, scene = [ellipse(20, 10, 55, 90), ellipse(left, 10, 110, 90)], noise(100, 120)
    orders = []
    for pixels in (scene, inverted(scene, people[1:])):
        spy = Spy(people=people)
        swap(pixels, spy, generates=True, people={2: choice}, options={"inner_edges": inner_edges})
        orders.append(spy.orders[0])
    assert [len(order.bodies) for order in orders] == [1, 1]
    assert same_orders(*orders)
    assert orders[0].bodies[0].description == orders[1].bodies[0].description


def test_by_default_the_edges_know_only_the_outline():
    people, scene = [ellipse(20, 10, 80, 90)], noise(100, 100)

    def orders(**settings):
        for pixels in (scene, inverted(scene, people)):
            spy = Spy(people=people)
            swap(pixels, spy, generates=True, **settings)
            yield spy.orders[0]

    one, other = orders()
    assert same_orders(one, other, ["scene", "edges"])
    assert one.edges.any()
    assert not one.edges[24:40, 28:36].any()
    one, other = orders(preset="paper")
    assert same_orders(one, other, ["scene"])
    assert not same_orders(one, other, ["edges"])


def test_a_box_that_stands_in_for_a_mask_gives_no_outline():
    box = Box(30, 20, 70, 80)
    spy = Spy(is_blind=True, people=[Sighting(box, mask=Mask.filled(box))])
    swap(noise(100, 100), spy, generates=True)
    (order,) = spy.orders
    assert np.array_equal(order.edges[..., 0] == 0, order.hole)


def test_the_profile_of_a_face_is_left_out_of_the_outline():
    bare = draw_people([(30, 10, 90, 110)], width=120)
    spies = [Spy(is_blind=True), Spy(is_blind=True)]
    for spy, scene in zip(spies, (bare, draw_face(bare, (48, 14, 72, 40), 0)), strict=True):
        swap(scene, spy, generates=True)
    without, with_face = (spy.orders[0].edges[..., 0] > 0 for spy in spies)
    assert without[: len(without) // 3].sum() > with_face[: len(without) // 3].sum()
    assert np.array_equal(without[len(without) // 2 :], with_face[len(without) // 2 :])


@settings(max_examples=15)
@given(
    corners=st.lists(st.tuples(st.integers(0, 170), st.integers(0, 70)), min_size=1, max_size=4),
    size=st.integers(4, 90),
    margin=st.sampled_from([0, 0.03, 0.2]),
)
def test_every_pixel_of_a_person_is_replaced_and_none_beyond_the_masks(corners, size, margin):
    scene = noise(80, 180)
    people = [ellipse(x, y, min(180, x + size // 2 + 3), min(80, y + size)) for x, y in {*corners}]
    output, _ = swap(scene, Spy(people=people), generates=True, options={"margin": margin})
    figures = [Figure.of(seen, margin, whole(scene)) for seen in people]
    bodies = privkit.union_within((figure.body for figure in figures), whole(scene))
    masks = privkit.union_within((figure.reach for figure in figures), whole(scene))
    assert (output[bodies] == (0, 255, 0)).all()
    assert np.array_equal(output[~masks], scene[~masks])


def test_pixels_outside_the_masks_are_identical_after_the_pipeline():
    people, scene = [ellipse(40, 20, 80, 100)], noise(120, 160)
    changed = (swap(scene, Spy(people=people))[0] != scene).any(axis=2)
    near = people[0].region.widened(8, whole(scene)).within(whole(scene))
    assert not changed[~near].any()
    assert changed[people[0].region.widened(5, whole(scene)).within(whole(scene))].mean() > 0.99


def test_someone_who_chose_a_face_method_keeps_their_body():
    people, scene = [ellipse(20, 10, 55, 90), ellipse(56, 10, 90, 90)], noise(100, 120)
    output, _ = swap(scene, Spy(people=people), generates=True, people={2: "face"})
    theirs = people[1].region.within(whole(scene))
    assert np.array_equal(output[theirs], scene[theirs])


def test_overlapping_people_are_generated_together_and_any_order_gives_the_same_bytes():
    people = [ellipse(10, 10, 45, 90), ellipse(35, 15, 70, 95), ellipse(120, 10, 150, 90)]
    scene, spy = noise(100, 160), Spy(people=people)
    swap(scene, spy, generates=True)
    assert [len(order.bodies) for order in spy.orders] == [2, 1]

    def renumbered(order):
        class Renumbered(Swap):
            def protect(self, task):
                places = [task.people[index].sightings for index in order]
                task.people = task.everyone = list(map(privkit.Person, (1, 2, 3), places))
                return super().protect(task)

        return swap(scene, Spy(people=people), protector=Renumbered, options={"steps": 1})[0]

    assert len({renumbered(order).tobytes() for order in permutations(range(3))}) == 1


def test_a_person_keeps_one_guide_and_seed_through_a_clip():
    frames = [draw_people([(10 + 4 * step, 20, 50 + 4 * step, 110 + step)]) for step in range(3)]
    spy = Spy()
    output, _ = swap(np.stack([*frames, draw_people([])]), spy, generates=True)
    assert len(spy.orders) == 3
    assert len({(order.seed, order.bodies[0].description) for order in spy.orders}) == 1
    assert (output[3][40:90, 25:45] == 0x60).all(), "they may still be there, so are covered"


def test_someone_too_small_is_redacted_and_the_others_go_on_to_face():
    scene, spy = draw_people([(10, 10, 50, 110), (100, 40, 120, 80)]), Spy()
    _, result = swap(scene, spy, generates=True, options={"min_size": 64}, audit=True)
    assert (result.status, len(spy.orders)) == (Status.PUBLISHED, 1)
    large, small = (" ".join(person.notes) for person in result.people)
    assert "'face' as well as 'swap'" in large
    assert "'redact' in place of 'swap': under 64 pixels" in small


def test_a_pose_that_is_not_found_is_reported():
    _, result = swap(SCENE[:, :70], generates=True, use={"pose-finder": "openpose"})
    assert any("No pose was found for person 1" in notice for notice in result.notices)


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(0, 60), st.integers(3, 25)), max_size=7))
def test_groups_hold_everyone_once_and_share_no_pixel(circles):
    masks = [ellipse(x, y, x + size, y + size).region for x, y, size in circles]
    groups = touching(masks)
    assert sorted(index for group in groups for index in group) == list(range(len(masks)))
    areas = [privkit.union_within((masks[i] for i in g), Box(0, 0, 90, 90)) for g in groups]
    assert not any((one & other).any() for one, other in combinations(areas, 2))
    assert all(cv2.connectedComponents(area.view(np.uint8))[0] == 2 for area in areas)


@settings(max_examples=200)
@given(st.lists(st.integers(0, 3000), min_size=6, max_size=6))
def test_a_crop_holds_its_subject_at_about_the_models_size(numbers):
    from diffusers.image_processor import IPAdapterMaskProcessor

    (left, right, width), (top, bottom, height) = sorted(numbers[:3]), sorted(numbers[3:])
    subject, bounds = Box(left, top, right + 1, bottom + 1), Box(0, 0, width + 1, height + 1)
    window, (across, down) = plan_crop(subject, bounds, 512)
    assert window.union(subject) == window == window.intersection(bounds)
    assert across % 64 == down % 64 == 0
    assert 512 <= max(across, down) <= 768
    assert across * down <= 1.15 * 512**2
    if window.width < bounds.width and window.height < bounds.height and window.area > 64**2:
        assert across / down == pytest.approx(window.width / window.height, rel=0.03)
    # diffusers guesses the shape of a mask's grid from the count of its cells.
    half = torch.zeros(1, down // 8, across // 8)
    half[:, :, : across // 16] = 1
    for grid in (half[0], half[0, ::2, ::2], half[0, ::4, ::4]):
        guessed = IPAdapterMaskProcessor.downsample(half, 1, grid.numel(), 1)
        assert np.array_equal(guessed.reshape(grid.shape) > 0.5, grid > 0.5)


def test_the_contract(own_swap_models):
    save_portraits(own_swap_models / "synthetic-faces", range(52))
    with installed(backend("spy", Spy(), *ANNOTATING)):
        use = {role.name: "spy" for role in ANNOTATING}
        check_protector(Swap, options={**QUICK, "steps": 1}, use=use)


def test_the_face_of_a_generated_body_is_replaced_in_turn(data, tmp_path, monkeypatch):
    """With the real YuNet and `face`. The generator paints a photo of a synthetic face."""
    models = tmp_path / "models"
    (models / "synthetic-faces").mkdir(parents=True)
    shutil.copy(published("face_detection_yunet_2023mar.onnx"), models)
    for face in sorted((data / "synthetic-faces").glob("*.jpg"))[1:70]:
        shutil.copy(face, models / "synthetic-faces")
    monkeypatch.setenv("PRIVKIT_MODELS", str(models))
    portrait = read(SAMPLE)[:256, 96:352]
    painted = read(data / "synthetic-faces/sfhq_001.jpg")

    spy = Spy(people=[Sighting(whole(portrait), mask=Mask.filled(whole(portrait)))])
    spy.side, spy.sweep, spy.generate = 256, spy.find, lambda order, progress: painted
    filled = [*ANNOTATING, PERSON_FINDER, roles.BODY_GENERATOR]
    with installed(backend("spy", spy, *filled)):
        output, result = privkit.protect_array(
            portrait,
            others="swap",
            use={role.name: "spy" for role in filled} | {"body-embedder": "fake"},
            seed=1,
            offline=True,
        )
    assert result.status == Status.PUBLISHED, result.verdict
    assert {"body-replaced", "face-replaced"} <= {check.check for check in result.checks}
    changed = (output != painted).any(axis=2)
    assert changed[110:190, 100:156].mean() > 0.95
    assert not changed[:20].any()


def test_a_generator_that_paints_the_person_again_is_withheld_after_other_guides():
    class Copier(Spy):
        def generate(self, order, progress):
            self.orders.append(order)
            return order.pose

    spy = Copier()
    output, result = swap(SCENE[:, :70], spy, generates=True, audit=True)
    assert (output, result.status) == (None, Status.WITHHELD)
    assert len({order.bodies[0].description for order in spy.orders}) == Swap.attempts


def fails(original, saved, region, *, in_any_colour=True):
    copied = likeness.copied_share(original, saved, region, in_any_colour=in_any_colour)
    return copied > COPIED_LIMIT or likeness.coarse_likeness(original, saved, region) > COARSE_LIMIT


def test_the_check_passes_a_new_look_on_the_old_edges_and_fails_what_is_left_of_the_old():
    original, region = read(SAMPLE), ellipse(60, 20, 400, 500).region
    other = np.ascontiguousarray(original[::-1, ::-1])
    face_left = other.copy()
    face_left[privkit.SAMPLE_FACE.box.slices] = original[privkit.SAMPLE_FACE.box.slices]
    blurred = cv2.GaussianBlur(original, (0, 0), 8)
    for in_any_colour in (True, False):
        assert not fails(original, other, region, in_any_colour=in_any_colour)
        for leak in (original, face_left, blurred):
            assert fails(original, leak, region, in_any_colour=in_any_colour)
    recoloured = (original // 2 + 64) * np.array([0, 1, 1], np.uint8)
    assert fails(original, recoloured, region)
    assert not fails(original, recoloured, region, in_any_colour=False)


@given(st.integers(1, 60), st.integers(1, 60), st.integers(0, 255), st.booleans())
def test_an_unchanged_person_fails_however_small_or_plain(width, height, level, is_plain):
    scene = np.full((60, 60, 3), level, np.uint8) if is_plain else noise(60, 60, level)
    assert fails(scene, scene, Mask.filled(Box(0, 0, width, height)), in_any_colour=False)


def test_other_pedestrians_with_the_closest_outlines_nearly_all_pass(data):
    from benchmarks.common import labelled_people

    photos = sorted((data / "people/pennfudan").glob("*.jpg"))[::5]
    people = [(read(p)[b.slices], mask[b.slices]) for p in photos for b, mask in labelled_people(p)]
    refused = []
    for own, outline in people:
        size = outline.shape[::-1]
        others = [
            (cv2.resize(pixels, size), cv2.resize(mask.astype(np.uint8), size) > 0)
            for pixels, mask in people
            if pixels is not own
        ]
        closest, _ = min(others, key=lambda other: (other[1] ^ outline).sum())
        refused.append(fails(own, closest, Mask(whole(own), outline)))
    assert sum(refused) <= 0.05 * len(refused)
    assert len(refused) > 20


def test_landmarks_can_give_the_pose_in_place_of_the_pose_finder():
    spy = Spy(is_blind=True)
    with installed(avatar_rig.poser()):
        options, use = {"shape_from": "landmarks"}, {"landmarker": "poser"}
        _, result = swap(
            draw_people([(55, 10, 95, 112)]), spy, generates=True, options=options, use=use
        )
    (order,) = spy.orders
    assert len(np.unique(order.pose.reshape(-1, 3), axis=0)) > 15
    assert order.start is None
    assert "poser" in [each.name for each in result.backends]


def test_from_an_avatar_the_generator_is_told_nothing_of_the_persons_pixels():
    one = draw_people([(55, 10, 95, 112)])
    other, spies = one.copy(), (Spy(), Spy())
    other[person_pixels(one)] -= 20
    with installed(avatar_rig.poser(), avatar_rig.FLAT):
        settings = {"options": {"shape_from": "avatar"}, "use": avatar_rig.USE}
        for pixels, spy in zip((one, other), spies, strict=True):
            swap(pixels, spy, generates=True, **settings)
        output, result = swap(one, **settings)
    assert same_orders(spies[0].orders[0], spies[1].orders[0], ("start", "pose", "edges"))
    assert spies[0].orders[0].edges.any()
    assert result.people[0].treated_by[:3] == ["remove", "avatar", "swap"]
    assert output is not None
