"""The cloak's own logic, against the fake detector. test_real_models.py runs it on DETR."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import normalize
from torchvision.transforms.functional import resize

import privkit
from privkit import DETECTOR, Box, Sighting
from privkit.testing import USE_FAKES, FakeModel, draw_face, draw_people, installed
from privkit_removal.cloak.views import to_tensor
from privkit_removal.cloak.visibility import masking
from privkit_removal.targets import Targets
from tests.helpers import TWO_PEOPLE, backend, person_pixels, protect, protect_array

SCENE = draw_people(TWO_PEOPLE)
PATCHES = [((60, 120, 50), 1), ((200, 150, 125), 1), ((130, 170, 230), 0)]


def cloak(scene=SCENE, use=None, people=None, **options):
    return protect_array(
        scene, others="cloak", options={"cloak": options}, use=use, people=people or {}, seed=0
    )


def change(output, scene=SCENE):
    return np.abs(output.astype(int) - scene)


class Counting(FakeModel):
    def __init__(self):
        self.sizes = []

    def candidates(self, image, zoom):
        if image.requires_grad:
            self.sizes.append(tuple(image.shape[2:]))
        return super().candidates(image, zoom)


@given(st.integers(3, 12), st.sampled_from(["robust", "tog"]), st.integers(-60, 43))
def test_no_value_changes_by_more_than_the_budget(budget, recipe, brightness):
    scene = (SCENE.astype(int) + brightness).astype(np.uint8)
    options = {"cloak": {"budget": budget, "recipe": recipe, "steps": 6}}
    output, _ = protect_array(scene, others="cloak", options=options, audit=False)
    assert 0 < change(output, scene).max() <= budget


class Stubborn(FakeModel):
    def detect(self, pixels, threshold):
        return [Sighting(Box.around(*np.multiply(TWO_PEOPLE[0], pixels.shape[1] / 160)), 0.9)]


def counts(result):
    return {
        (check.backend, check.what): (check.before, check.value)
        for check in result.checks
        if check.what.startswith("people found")
    }


def test_the_audit_counts_who_is_found_by_attacked_models_and_by_a_judge(photo):
    with installed(backend("stubborn", Stubborn(), DETECTOR)):
        (result,) = protect(photo, others="cloak", use={"cloak-judge": "stubborn"}).results
    uploads = ("after JPEG 75", "at half size with JPEG 75", "after a 5% crop")
    assert counts(result) == {
        **{("fake", f"people found by a model that was attacked, {u}"): (2, 0) for u in uploads},
        **{
            ("stubborn", f"people found by a model that was not attacked, {u}"): (1, 1)
            for u in uploads
        },
    }
    took_part = {check.backend: check.backend_took_part for check in result.checks}
    assert (result.status, took_part["fake"], took_part["stubborn"]) == ("published", True, False)
    assert "who looks still recognizes everyone" in result.caveats[0]


def test_a_quick_cloak_leaves_a_slow_model_to_judge():
    slow = Counting()
    slow.is_slow = True
    with installed(backend("slow", slow, DETECTOR)):
        _, quick = cloak(use={"detector": "fake,slow"}, effort="quick")
        assert not slow.sizes
        cloak(use={"detector": "fake,slow"})
    assert ("slow", "people found by a model that was not attacked, after JPEG 75") in counts(quick)
    assert 8 <= len(slow.sizes) < 20


def test_a_default_model_that_is_missing_is_named_first_and_a_named_one_is_an_error(monkeypatch):
    def fail(setup):
        raise privkit.ModelError("It cannot be downloaded.")

    use = {role: name for role, name in USE_FAKES.items() if role != "detector"}
    monkeypatch.setitem(vars(privkit.CLOAK_DETECTOR), "default", "fake,absent")
    with installed(privkit.Backend("absent", roles=[DETECTOR], load=fail)):
        _, result = privkit.protect_array(SCENE, others="cloak", use=use)
        with pytest.raises(privkit.ModelError, match="cannot be downloaded"):
            cloak(use={"detector": "fake,absent"})
    assert result.status == "published"
    assert result.verdict.startswith("The cloak could not load absent, so it does little against")


def test_a_face_is_pushed_away_from_its_own_vector():
    class Grain(FakeModel):
        """Knows a face by its faint grain in the green, which a cloak can turn round."""

        def embed_with_gradient(self, image, face):
            green = resize(image[0, 1:2][:, *face.box.slices], [8, 8]).flatten()
            return normalize(green - green.mean(), dim=0)

        def embed_face(self, pixels, face):
            return self.embed_with_gradient(to_tensor(pixels), face).numpy()

    scene = draw_people([(40, 5, 120, 120)])
    drawn = draw_face(scene, (60, 12, 100, 52), 1).astype(int)
    drawn[12:52, 60:100] -= ((drawn[12:52, 60:100, 1:2] - 128) * 0.96).astype(int)
    with installed(backend("grain", Grain(), privkit.FACE_EMBEDDER)):
        _, result = cloak(drawn.astype(np.uint8), use={"face-embedder": "grain"})
    (likeness,) = (check for check in result.checks if check.backend == "grain")
    assert (likeness.passed, likeness.required, likeness.person) == (True, False, 1)


def test_a_cloak_that_is_too_weak_is_withheld():
    output, result = cloak(budget=1, steps=5)
    assert output is None
    assert "'undetected' failed for person 1, 2" in result.verdict


@pytest.mark.parametrize(("early_stop", "steps"), [(True, range(15, 20)), (False, [30])])
def test_it_stops_once_it_has_a_margin(early_stop, steps):
    model = Counting()
    with installed(backend("counting", model, DETECTOR)):
        cloak(use={"detector": "counting"}, steps=30, early_stop=early_stop)
    assert len(model.sizes) in steps


def test_several_detectors_are_attacked_and_judged_at_once():
    class RedOverBlue(FakeModel):
        def candidates(self, image, zoom):
            return super().candidates(image[:, [0, 2, 1]], zoom)

    with installed(backend("second", RedOverBlue(), DETECTOR)):
        output, result = cloak(use={"detector": "second, fake"})
    assert {check.backend for check in result.checks if check.person} == {"fake", "second"}
    assert not RedOverBlue().detect(output, 0.5)
    assert not FakeModel().detect(output, 0.5)


def test_a_kept_neighbour_is_untouched_and_still_detected():
    output, result = cloak(people={1: "keep"})
    assert not change(output)[person_pixels(SCENE, TWO_PEOPLE[0])].any()
    assert {find.box.left < 60 for find in FakeModel().detect(output, 0.5)} == {True}
    assert all(check.passed for check in result.checks)


def test_a_large_photo_keeps_its_size_and_is_attacked_small():
    scene, model = draw_people([(400, 200, 1400, 1400)], width=2600, height=1500), Counting()
    with installed(backend("counting", model, DETECTOR)):
        output, _ = cloak(scene, use={"detector": "counting"}, steps=4)
    assert output.shape == scene.shape
    assert max(max(size) for size in model.sizes) == 1280
    assert change(output, scene).max() <= 8


def test_a_photo_of_a_few_pixels_works():
    class Anyone(FakeModel):
        def find(self, pixels):
            return [Sighting(Box(0, 0, 2, 1))]

    with installed(backend("anyone", Anyone())):
        output, _ = cloak(np.zeros((1, 2, 3), np.uint8), use={"finder": "anyone"})
    assert output.shape == (1, 2, 3)


def test_texture_hides_more_noise_than_skin_and_skin_more_than_sky():
    grain = np.random.default_rng(0).integers(-30, 30, (40, 40, 1))
    leaves, skin, sky = (np.add(colour, grain * k) for colour, k in PATCHES)
    hidden = [masking(patch.astype(np.uint8)).mean() for patch in (leaves, skin, sky)]
    assert hidden == pytest.approx([1, 0.3, 0], abs=0.05)


def test_smooth_areas_get_less_noise():
    scene = SCENE.copy()
    scene[:, 140:] = 180
    output, _ = cloak(scene)
    assert change(output, scene)[:, 150:].max() < change(output, scene)[:, :130].max() / 2


def test_a_box_on_part_of_a_cloaked_person_counts_and_a_neighbours_does_not():
    targets = Targets([1], np.array([[0.1, 0.1, 0.4, 0.9]]), np.array([[0.3, 0.1, 0.6, 0.9]]))
    head, neighbour, stray = [0.2, 0.1, 0.28, 0.2], [0.3, 0.1, 0.6, 0.85], [0.8, 0.1, 0.9, 0.3]
    boxes = np.array([head, neighbour, stray])
    assert targets.counts(boxes).tolist() == [True, False, True]
    assert targets.hits(boxes)[:, 0].tolist() == [True, False, False]


def test_a_box_wholly_on_a_cloaked_person_counts_even_if_it_fits_a_neighbour_better():
    targets = Targets([1], np.array([[10, 10, 70, 115]]), np.array([[40, 10, 90, 60]]))
    assert targets.hits(np.array([[25, 10, 70, 55]])).all()


def test_someone_whom_only_the_detector_sees_withholds_the_output():
    class SeesMore(FakeModel):
        def detect(self, pixels, threshold):
            scale = pixels.shape[1] / 160
            return [Sighting(Box.around(*np.multiply((140, 10, 158, 60), scale)), 0.99)]

    with installed(backend("sees-more", SeesMore(), DETECTOR)):
        assert cloak(use={"detector": "sees-more"}, steps=2)[1].status == "withheld"


def test_the_preset_sets_the_papers_attack_and_set_overrides_it():
    _, result = protect_array(
        SCENE, others="cloak", preset="paper", options={"cloak": {"budget": 9}}
    )
    assert {"recipe": "tog", "steps": 10, "budget": 9}.items() <= result.options["cloak"].items()
