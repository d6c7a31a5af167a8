"""A faulty backend is named and gets nothing published, and a merely untidy one still works."""

import copy
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import privkit
from privkit import Box, Face, Landmarks, Mask, PrivkitError, Sighting, Status
from privkit._plugins.near_misses import near_misses
from privkit._plugins.registry import registry
from privkit.testing import FakeModel, draw_face, draw_people, installed
from tests.helpers import TWO_PEOPLE, Idle, backend, painter, protect, protect_array

SCENE = draw_people(TWO_PEOPLE)
PORTRAIT = draw_face(SCENE, (96, 20, 124, 52), 1)
WHOLE = Box(0, 0, 160, 120)
BOXES = [Box(*box) for box in TWO_PEOPLE]
NAN = float("nan")


def changed(method, change):
    """A fake whose method gives `change` of what it should."""
    model = FakeModel()
    honest = getattr(model, method)
    setattr(model, method, (lambda *a: change(honest(*a))) if callable(honest) else change)
    return model


def each(change):
    return lambda results: [change(result) for result in results]


def boxes(change):
    return each(lambda find: replace(find, box=change(find.box)))


def fractions(box):
    return np.divide(box, (160, 120, 160, 120))


def get(role, model):
    with installed(backend("theirs", model, role)):
        return privkit.load_backends(use={role.name: "theirs"}).get(role)


BOX_FAULTS = {
    "fractions": (boxes(lambda box: Box(*fractions(box))), "boxes in pixels"),
    "fractions rounded up": (boxes(lambda box: Box.around(*fractions(box))), "boxes in pixels"),
    "fractions rounded down": (boxes(lambda b: Box(*map(int, fractions(b)))), "boxes in pixels"),
    "outside": (boxes(lambda box: box.moved(160, 0)), "inside the picture, which is 160x120"),
    "doubled": (boxes(lambda box: Box(*np.multiply(box, 2))), "inside the picture"),
    "width and height": (boxes(lambda b: Box(*b[:2], b.width, b.height)), "x, y, width, height"),
    "NaN corner": (boxes(lambda box: box._replace(top=NAN)), "finite numbers"),
    "three corners": (boxes(lambda box: box[:3]), "left, top, right, bottom"),
    "NaN score": (each(lambda find: replace(find, score=NAN)), "a score that is a finite"),
    "bare boxes": (each(lambda find: find.box), "a list of privkit."),
    "None": (lambda finds: None, "but gave None"),
    "crash": (lambda finds: 1 / 0, "failed: ZeroDivisionError"),
    "late crash": (lambda finds: (1 / 0 for _ in finds), "failed: ZeroDivisionError"),
}
MASK_FAULTS = {
    "too few": (lambda masks: masks[:1], "one result for each of 2 boxes, but gave 1"),
    "swapped": (lambda masks: masks[::-1], "lie on their own boxes"),
    "in its crop": (
        each(lambda m: Mask(m.box.moved(-m.box.left, -m.box.top), m.pixels)),
        "lie on their own boxes",
    ),
    "arrays": (each(lambda mask: mask.pixels), "a list of privkit.Mask"),
    "bytes": (each(lambda m: Mask(m.box, m.pixels.astype(np.uint8))), "needs a bool array"),
    "wrong size": (each(lambda m: Mask(m.box, m.pixels[::2])), "size of its box"),
}
VECTOR_FAULTS = {
    "short": (lambda vector: vector / 10, "length 1, but gave one of length 0.1"),
    "zeros": (np.zeros_like, "length 1"),
    "NaN": (lambda vector: vector * NAN, "finite numbers"),
    "whole numbers": (lambda vector: vector.astype(int), "as floats"),
    "a batch": (lambda vector: vector[None], "with shape (any)"),
}
FAULTS = [
    pytest.param(role, method, choice, *fault, id=f"{method}: {name}")
    for role, method, choice, faults in (
        (privkit.PERSON_FINDER, "find", "redact", BOX_FAULTS),
        (privkit.PERSON_SEGMENTER, "segment", "redact", MASK_FAULTS),
        (privkit.BODY_EMBEDDER, "embed", "unlike", VECTOR_FAULTS),
        (privkit.FACE_FINDER, "find_faces", "redact-face", BOX_FAULTS),
        (privkit.FACE_EMBEDDER, "embed_face", "unrecognized", VECTOR_FAULTS),
        (privkit.FACE_FINDER, "sure_score", "redact-face", {"NaN": (NAN, "finite")}),
        (privkit.BODY_EMBEDDER, "threshold", "unlike", {"percent": (80, "from -1 to 1")}),
        (privkit.DETECTOR, "threshold", "cloak", {"percent": (50, "from 0 to 1")}),
        (
            privkit.DETECTOR,
            "candidates",
            "cloak",
            {"pixels": (lambda found: (found[0], found[1] * 160), "boxes as fractions")},
        ),
    )
    for name, fault in faults.items()
]


@pytest.mark.parametrize(("role", "method", "choice", "change", "expected"), FAULTS)
def test_a_faulty_backend_is_named_and_nothing_is_published(role, method, choice, change, expected):
    Image.fromarray(PORTRAIT).save("photo.png")
    with installed(
        backend("theirs", changed(method, change), role),
        painter("unlike", 0, promise=("unlike",)),
        painter("unrecognized", 0, promise=("unrecognized", "detail-removed"), needs_faces=True),
    ):
        report = protect("photo.png", "out.png", others=choice, use={role.name: "theirs"})
    (result,) = report.results
    assert result.status == Status.FAILED
    assert (
        f"{role.name.replace('-', ' ')} 'theirs' (installed for a test)" in result.verdict.lower()
    )
    assert expected in result.verdict
    assert [path.name for path in Path().iterdir()] == ["photo.png"]


@pytest.mark.parametrize(
    ("role", "method", "change"),
    [
        (privkit.PERSON_FINDER, "find", BOX_FAULTS["fractions"][0]),
        (privkit.PERSON_FINDER, "sweep", BOX_FAULTS["fractions"][0]),
        (privkit.PERSON_SEGMENTER, "segment", MASK_FAULTS["swapped"][0]),
    ],
)
def test_a_fault_in_a_video_or_its_audit_is_no_different(role, method, change):
    with (
        installed(backend("theirs", changed(method, change), role)),
        # It scrambles people and leaves them red, so that the audit's search sees them.
        installed(type("Flip", (Idle,), {"protect_frame": lambda _, p, *rest: p[::-1]})),
        pytest.raises(PrivkitError, match=f"'theirs' .* is faulty: its '{method}'"),
    ):
        protect_array(np.stack([SCENE] * 3), others="idle", use={role.name: "theirs"})


@pytest.mark.parametrize(
    "role", [privkit.PERSON_FINDER, privkit.VIDEO_FINDER, privkit.SECOND_FINDER]
)
@pytest.mark.parametrize("method", ["find", "find_in_video", "sweep"])
def test_every_way_of_finding_is_checked(role, method):
    model = FakeModel()
    setattr(model, method, lambda pixels: [Sighting(Box(0.1, 0.1, 0.4, 0.9))])
    with pytest.raises(PrivkitError, match=f"'{method}' must give boxes in pixels"):
        getattr(get(role, model), method)(SCENE)


def test_every_role_that_runs_a_model_has_a_contract():
    bare = {name for name, role in registry().roles.items() if not role.contract}
    assert bare == {"face-sheets", "guide-adapter"}


UNTIDY = {
    "a generator": ("find", iter),
    "floats": ("find", boxes(lambda box: Box(*np.add(box, (0.5, 0.5, -0.5, -0.5), dtype="f4")))),
    "an array for a box": ("find", boxes(np.array)),
    "a numpy score": ("find", each(lambda find: replace(find, score=np.float32(1)))),
    "a spare slot": ("find", lambda finds: [*finds, Sighting(Box(0, 0, 0, 0))]),
    "a box clipped away": ("find", lambda finds: [*finds, Sighting(Box(160, 5, 160, 90))]),
    "masks from a generator": ("segment", iter),
    "whole-picture masks": ("segment", each(lambda mask: Mask(WHOLE, mask.within(WHOLE)))),
    "masks that stick out": (
        "segment",
        each(lambda mask: Mask(mask.box.grown(30), mask.within(mask.box.grown(30)))),
    ),
}


@pytest.mark.parametrize(("method", "change"), UNTIDY.values(), ids=UNTIDY)
def test_an_untidy_result_gives_the_same_output(method, change):
    roles = privkit.PERSON_FINDER, privkit.PERSON_SEGMENTER
    use = {role.name: "theirs" for role in roles}
    with installed(backend("theirs", changed(method, change), *roles), painter("paint", 0)):
        output, result = protect_array(SCENE, others="paint", use=use)
        assert np.array_equal(output, protect_array(SCENE, others="paint")[0])
    assert result.status == Status.PUBLISHED


@pytest.mark.parametrize("pixels", [0, 3])
def test_a_mask_that_is_empty_or_nearly_so_covers_its_box(pixels):
    def speck(mask):
        return Mask(mask.box, np.arange(mask.box.area).reshape(mask.pixels.shape) < pixels)

    masks = get(privkit.PERSON_SEGMENTER, changed("segment", each(speck))).segment(SCENE, BOXES)
    assert [(mask.box, mask.area) for mask in masks] == [(box, box.area) for box in BOXES]


def test_any_box_that_meets_the_picture_is_clipped_to_it():
    model = FakeModel()
    finder = get(privkit.PERSON_FINDER, model)

    @given(st.floats(3, 156), st.floats(3, 116), st.tuples(*[st.floats(0.1, 500)] * 4))
    def check(x, y, reach):
        corners = x - reach[0], y - reach[1], x + reach[2], y + reach[3]
        model.find = lambda pixels: [Sighting(Box(*corners))]
        (found,) = finder.find(SCENE)
        assert found.box == Box.around(*corners).intersection(WHOLE)
        assert {type(side) for side in found.box} == {int}

    check()


def joints(x, y):
    return Landmarks(np.full((33, 3), (x, y, 0), np.float32), np.ones(33, np.float32))


def test_an_outline_that_sticks_out_keeps_its_sure_part():
    box = Box(-10, 20, 50, 110)
    sure = Mask.filled(box.grown(-5)).within(box)
    outline = privkit.Outline(box, np.ones_like(sure), sure, sure)
    segmenter = get(privkit.PERSON_SEGMENTER, changed("segment", lambda _: [outline]))
    (clipped,) = segmenter.segment(SCENE, BOXES[:1])
    assert np.array_equal(clipped.sure, sure[:, 10:])


def test_richer_results_pass_through_whole():
    @dataclass(frozen=True, eq=False)
    class Richer(Mask):
        note: str = ""

    mask, pose = Richer(BOXES[0], np.ones((90, 40), bool)), joints(30, 60)
    seen = Sighting(BOXES[0], 0.5, mask, Face(Box(20, 20, 40, 40)), (BOXES[1],), landmarks=pose)
    assert get(privkit.PERSON_FINDER, changed("find", lambda _: [seen])).find(SCENE) == [seen]


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        ([joints(0.2, 0.5)], "in the picture's pixels"),
        ([joints(900, 60)], "on their person"),
        ([joints(NAN, 60)], "finite"),
        ([replace(joints(30, 60), points=np.zeros((17, 3)))], r"shape \(33, 3\)"),
        ([replace(joints(30, 60), visibility=np.full(33, 5.0))], "from 0 to 1"),
        ([None, None], "each of 1 boxes"),
    ],
)
def test_faulty_joints_are_refused(found, expected):
    model = FakeModel()
    model.find_landmarks = lambda pixels, boxes: found
    with pytest.raises(PrivkitError, match=expected):
        get(privkit.LANDMARKER, model).find_landmarks(SCENE, BOXES[:1])


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        (np.linspace((0, 0, 0), (1, 1, 1), 468), "in the picture's pixels"),
        (np.zeros((68, 3)), r"shape \(468, 3\)"),
        (np.full((468, 3), NAN), "finite"),
    ],
)
def test_faulty_meshes_are_refused(points, expected):
    model = FakeModel()
    model.find_meshes = lambda pixels, faces: [privkit.FaceMesh(points)]
    with pytest.raises(PrivkitError, match=expected):
        get(privkit.FACE_MESHER, model).find_meshes(SCENE, [privkit.Face(Box(*BOXES[0]))])


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda frames: frames[:-1], "for each frame, but gave fewer"),
        (lambda frames: frames * 2, "for each frame, but gave more"),
        (lambda frames: [masks[::-1] for masks in frames], "their own boxes"),
        (lambda frames: 1 / 0, "'theirs' .* failed: ZeroDivisionError"),
    ],
)
def test_masks_made_in_batches_are_checked_frame_by_frame(change, expected):
    class Batching(FakeModel):
        def segment_frames(self, frames, *, exact):
            yield from change([self.segment(*frame) for frame in frames])

    segmenter = get(privkit.VIDEO_SEGMENTER, Batching())
    with pytest.raises(PrivkitError, match=expected):
        list(segmenter.segment_frames([(SCENE, BOXES)] * 3, exact=False))


def test_a_checked_backend_still_behaves_as_itself():
    class Tunable:
        level = 1

        def find(self, pixels, least=0, *, most=9):
            return FakeModel().find(pixels)[least:most]

    model = Tunable()
    finder = get(privkit.PERSON_FINDER, model)
    finder.level = 2
    assert isinstance(finder, Tunable)
    assert finder in {model}
    assert model.level == copy.deepcopy(finder).level == 2
    assert len(finder.find(SCENE, 1)) == len(finder.find(pixels=SCENE, most=1)) == 1
    assert not hasattr(finder, "find_in_video")
    with pytest.raises(PrivkitError, match=r"'theirs' .* has no 'sweep'"):
        finder.sweep(SCENE)
    role = privkit.DETECTOR
    first, second = (privkit.load_backends(use={role.name: "fake"}).get(role) for _ in range(2))
    assert first is second


def test_a_plugins_own_role_can_have_a_contract():
    def count(method, pixels):
        return privkit.expect_number(method(pixels), "a count", 0, 99)

    model = FakeModel()
    model.count = lambda pixels: -1
    assert get(privkit.Role("counter", default="theirs"), model) is model
    with pytest.raises(PrivkitError, match=r"Counter 'theirs' .* a count from 0 to 99"):
        get(privkit.Role("counter", default="theirs", contract={"count": count}), model).count(0)


def test_declaring_a_role_again_does_not_shed_its_contract():
    model = FakeModel()
    model.restore = lambda pixels, face: pixels / 255
    with pytest.raises(PrivkitError, match="uint8 picture"):
        get(privkit.Role("face-restorer", default="theirs"), model).restore(SCENE, None)


def test_a_protector_that_edits_a_mask_is_judged_on_the_whole_one():
    class Shrinking(Idle):
        def protect_frame(self, pixels, people, task):
            for seen in people:
                seen.mask.pixels[10:] = False
                pixels[seen.mask.box.slices][seen.mask.pixels] = 0
            return pixels

    with installed(Shrinking):
        assert protect_array(SCENE, others="idle")[1].status == Status.WITHHELD


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("promises", "promise"),
        ("need_masks", "needs_masks"),
        ("needs_face", "needs_faces"),
        ("kind", "kinds"),
        ("Option", "Options"),
        ("fetch_model", "fetch_models"),
    ],
)
def test_a_misspelt_attribute_gets_one_warning(written, meant, caplog):
    with installed(painter("typo", 0, **{written: ()})), installed(painter("other", 0)):
        assert "typo" in registry().protectors
    (warning,) = caplog.messages
    assert f"'typo', that sets '{written}'" in warning
    assert f"Did you mean '{meant}'?" in warning


def test_a_protectors_own_attributes_get_no_warning():
    own = painter("own", 0, state=1, needs_gpu=True, label="A", labels=["B"], _promises=())
    assert not any(map(near_misses, [own, *registry().protectors.values()]))
