import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import privkit
from privkit import Box, Mask
from privkit._audit.findings import stretches
from privkit._people.ownership import kept_pixels
from privkit._people.scene import Scene
from privkit._tracking.packed import PackedMask
from privkit.testing import FakeModel, installed
from tests.helpers import Idle, backend, painter, protect_array
from tests.videos import Eyes, redness, scene, shown, texture


def run(frames, eyes=None, **settings):
    settings = {"look_every": 8, "keep_failed": True, **settings}
    with installed(backend("eyes", eyes or Eyes())):
        return protect_array(np.stack(frames), use={"finder": "eyes"}, **settings)


def exposed(output):
    return [index for index, pixels in enumerate(output) if shown(pixels)]


class Blind(Eyes):
    """Its first search finds nobody in the given frames."""

    def __init__(self, frames):
        super().__init__()
        self._frames = frames

    def find(self, pixels):
        is_blind = any(np.array_equal(pixels, each) for each in self._frames)
        return [] if is_blind else super().find(pixels)


def test_one_track_covers_a_walk_from_a_few_searches():
    eyes = Eyes()
    output, result = run([scene({1: 10 + 4 * i}) for i in range(33)], eyes)
    assert (exposed(output), eyes.searches, result.status) == ([], 5, "published")
    assert [(p.first_frame, p.last_frame) for p in result.people] == [(0, 32)]
    assert np.array_equal(output[0][:, 100:], scene({})[:, 100:])


@given(st.integers(-58, -25), st.integers(2, 7), st.integers(0, 3), st.booleans())
def test_whoever_enters_or_leaves_is_covered_in_every_frame(start, speed, identity, leaves):
    frames = [scene({identity: start + speed * i}) for i in range(25)]
    output, _ = run(frames[::-1] if leaves else frames, audit=False, allow_empty=True)
    assert exposed(output) == []


@pytest.mark.parametrize(("every", "missed"), [(1, (9, 10)), (5, (10,)), (5, (0,)), (5, (19,))])
def test_frames_that_the_finder_misses_are_covered(every, missed):
    frames = [scene({1: 10 + 5 * i}) for i in range(20)]
    output, result = run(frames, Blind([frames[i] for i in missed]), look_every=every, audit=False)
    assert (exposed(output), len(result.people)) == ([], 1)


def test_someone_who_keeps_still_stays_covered_while_the_finder_misses_them():
    frames = [scene({1: 90})] + [scene({1: 90}) + np.uint8(1)] * 80
    assert exposed(run(frames, Blind(frames[1:2]), audit=False)[0]) == []


def test_someone_who_shows_only_between_key_frames_is_found():
    frames = [scene({1: 20} | ({2: 120} if i in (2, 3) else {})) for i in range(9)]
    output, result = run(frames, audit=False)
    assert (exposed(output), len(result.people)) == ([], 2)


def test_both_sides_of_a_cut_are_searched_and_no_cover_crosses_it():
    frames = [scene({1: 20})] * 3 + [scene({2: 140}, backdrop=1)] * 3 + [scene({}, backdrop=2)] * 3
    output, result = run(frames, audit=False)
    assert [(p.first_frame, p.last_frame) for p in result.people] == [(0, 2), (3, 5)]
    assert exposed(output) == []
    assert np.array_equal(output[6:], frames[6:])


@pytest.mark.parametrize("stranger", [2, 3], ids=["dressed otherwise", "dressed alike"])
@pytest.mark.parametrize("backdrop", [0, 1], ids=["same set", "another set"])
def test_keep_does_not_pass_when_two_change_places_at_a_cut(stranger, backdrop):
    frames = [scene({1: 20, stranger: 140})] * 12 + [scene({1: 140, stranger: 20}, backdrop)] * 12
    output, _ = run(frames, people={1: "keep"}, audit=False)
    assert np.array_equal(output[4][20:90, 20:44], frames[4][20:90, 20:44])
    assert not any(shown(pixels[:, :100]) for pixels in output[12:])


def crossing(stranger):
    """The stranger passes in front."""
    return [scene({1: 20 + 4 * i, stranger: 150 - 4 * i}) for i in range(33)]


@pytest.mark.parametrize("every", [1, 5, 8, 11])
@pytest.mark.parametrize("stranger", [2, 3], ids=["dressed otherwise", "dressed alike"])
def test_keep_does_not_pass_at_a_crossing(stranger, every):
    output, _ = run(crossing(stranger), people={1: "keep"}, look_every=every, audit=False)
    assert shown(output[0]) > 1000
    assert not any(shown(output[i][:, 150 - 4 * i : 174 - 4 * i]) for i in range(33))


def test_people_who_look_unlike_keep_their_numbers_through_a_crossing():
    output, result = run(crossing(2), people={1: "keep"}, audit=False)
    assert [(p.first_frame, p.last_frame) for p in result.people] == [(0, 32), (0, 32)]
    assert shown(output[32]) > 1000


def test_the_user_hears_where_a_kept_person_was_lost():
    _, result = run(crossing(3), people={1: "keep"})
    assert any("Person 1 is kept until" in notice for notice in result.notices)
    assert "cannot tell them from the others after" in result.verdict


def test_a_kept_person_who_is_lost_just_before_the_end_is_named_too():
    for end in (14, 16, 18):
        output, result = run(crossing(3)[:end], people={1: "keep"})
        assert result.colour == "amber" or shown(output[-1]) > 1000


def test_hiding_passes_to_whoever_a_hidden_person_may_have_become():
    output, result = run(crossing(3), people={1: "redact"}, others="keep", audit=False)
    assert not any(shown(output[i][:, 20 + 4 * i : 44 + 4 * i]) for i in range(33))
    assert any("May be person 1" in note for person in result.people for note in person.notes)


def test_every_frame_between_key_frames_gets_a_mask():
    frames = [scene({1: 10 + 3 * i}) for i in range(17)]
    for index, pixels in enumerate(frames):
        pixels[20:50, 10 + 3 * index : 22 + 3 * index] = scene({})[20:50, 10 + 3 * index :][:, :12]
    seen = []

    class Spy(painter("spy", 5)):
        def protect(self, task):
            seen.extend(task.people[0].sightings.values())
            return super().protect(task)

    with installed(Spy):
        run(frames, others="spy", audit=False)
    assert [each.basis for each in seen] == (["found"] + ["followed"] * 7) * 2 + ["found"]
    for index, (sighting, pixels) in enumerate(zip(seen, frames, strict=True)):
        mask, person = sighting.mask.within(Box(0, 0, 200, 120)), redness(pixels) > 25
        assert mask[person].mean() > 0.95
        sure = sighting.core.within(Box(0, 0, 200, 120))
        assert sure[20:50, 10 + 3 * index : 22 + 3 * index].mean() < 0.3


def test_the_audit_looks_between_key_frames_and_repairs_once():
    frames = [scene({1: 20, 2: 100 + 2 * i}) for i in range(17)]

    class Partial(Eyes):
        def find(self, pixels):
            return [find for find in super().find(pixels) if find.box.left < 60]

    output, result = run(frames, Partial())
    assert (result.status, exposed(output)) == ("published", [])
    assert [person.found_by for person in result.people] == ["search", "sweep"]


def test_a_failed_check_names_the_times():
    class Lapse(painter("lapse", 5)):
        def protect(self, task):
            for before, after in zip(task.clip, super().protect(task), strict=True):
                yield before if before.index in (5, 6, 13) else after

    with installed(Lapse):
        _, result = run([scene({1: 20})] * 17, others="lapse")
    assert result.verdict.endswith("for person 1 at 0:00.20-0:00.24, 0:00.52.")
    assert result.checks[0].failed_at == [[0.2, 0.24], [0.52, 0.52]]


def test_an_exposure_that_outlasts_the_repair_is_named():
    class Flicker(Eyes):
        def sweep(self, pixels):
            self.place = getattr(self, "place", 0) + 45
            return [privkit.Sighting(Box(self.place, 95, self.place + 10, 119))]

        def find(self, pixels):
            return Eyes().find(pixels)

    _, result = run([scene({1: 160})] * 9, Flicker())
    assert result.verdict == "Withheld: the required check 'sweep' failed at 0:00.16."


def test_some_frames_can_be_handed_on():
    class Half(painter("half", 5)):
        def protect(self, task):
            task.hand_on(task.people[0], "redact", "too hard", frames=range(3))
            for before, after in zip(task.clip, super().protect(task), strict=True):
                yield before if before.index < 3 else after

    with installed(Half, Idle):
        output, result = run([scene({1: 20})] * 9, others="half")
    assert [pixels[50, 30, 0] for pixels in output] == [96] * 3 + [5] * 6
    assert result.status == "published"
    assert result.people[0].notes == ["Got 'redact' in place of 'half' in 3 of 9 frames: too hard"]


def test_a_cover_in_the_bodys_shape_is_opt_in_and_warns():
    frames = [scene({1: 20})] * 3
    _, boxed = run(frames)
    _, shaped = run(frames, options={"redact": {"shape": "mask"}})
    assert boxed.options["redact"]["shape"] == "rounded"
    assert ["gait recognizer" in each.caveats[0] for each in (boxed, shaped)] == [False, True]


@given(st.integers(1, 30), st.integers(1, 30), st.integers(0, 99))
def test_a_packed_mask_is_the_same_mask(width, height, seed):
    box, pixels = (
        Box(3, 4, 3 + width, 4 + height),
        np.random.default_rng(seed).random((height, width)),
    )
    packed, plain = PackedMask(box, pixels > 0.5), Mask(box, pixels > 0.5)
    assert np.array_equal(packed.within(box.grown(2)), plain.within(box.grown(2)))


@given(st.sets(st.integers(0, 30)))
def test_stretches_hold_the_failed_frames_and_no_others(frames):
    spans = stretches(frames)
    assert {at for first, last in spans for at in range(first, last + 1)} == frames


def test_a_smeared_mask_keeps_nothing_of_someone_hidden():
    frame, hidden = scene({1: 20, 2: 44}), Box(44, 20, 68, 90)
    smeared, own = Box(20, 20, 68, 90), Box(20, 20, 44, 90)
    notch = np.ones((70, 48), bool)
    notch[0, 0] = False
    kept = privkit.Sighting(
        smeared, mask=Mask(smeared, notch), basis="followed", agreed=Mask.filled(own)
    )
    head_only = privkit.Sighting(hidden, mask=Mask.filled(Box(50, 20, 62, 30)), basis="followed")
    both = Scene(
        clip=privkit.Clip.from_array(frame[None]),
        people={1: privkit.Person(1, {0: kept}), 2: privkit.Person(2, {0: head_only})},
        choices={1: (), 2: ("remove",)},
    )
    assert kept_pixels(both, 0)[own.slices].mean() > 0.95
    assert not kept_pixels(both, 0)[hidden.slices].any()


@pytest.mark.parametrize("length", [6, 12, 25])
@pytest.mark.parametrize("stranger", [2, 3], ids=["dressed otherwise", "dressed alike"])
def test_keep_does_not_pass_through_a_dissolve_on_one_set(stranger, length):
    first, second = scene({1: 80}), scene({stranger: 80})
    shares = [0] * 14 + [*np.linspace(0, 1, length)] + [1] * 14
    frames = [(first * (1 - share) + second * share).round().astype(np.uint8) for share in shares]
    output, _ = run(frames, FakeModel(), people={1: "keep"}, look_every=None, audit=False)
    assert shown(output[0]) > 1000
    assert exposed(output[14 + length :]) == []


def test_a_passing_thing_does_not_stop_the_looking_again():
    frames = [scene({1: 20} | ({2: 150} if 28 <= i <= 31 else {})) for i in range(45)]
    for pixels in frames[3:6]:
        pixels[40:100, 70:115] = texture(9, 45, 60) // 3 + 120
    assert exposed(run(frames, look_every=None, audit=False)[0]) == []


@pytest.mark.parametrize("choices", [{}, {"people": {1: "redact"}, "others": "keep"}])
def test_something_that_looks_like_a_cut_uncovers_nobody(choices):
    frames = [scene({1: 10 + 2 * i}) for i in range(30)]
    for pixels in frames[9:11]:
        pixels[:, 110:] = 235
    assert exposed(run(frames, Blind(frames[9:11]), audit=False, **choices)[0]) == []


def test_someone_who_kept_still_before_their_first_find_is_covered_back_to_the_start():
    frames = [scene({1: 90}) + np.uint8(1)] * 60 + [scene({1: 90})] * 10
    assert exposed(run(frames, Blind(frames[:1]), audit=False)[0]) == []


def test_a_gap_between_doubtful_finds_is_bridged():
    class Doubting(Blind):
        def find(self, pixels):
            return [privkit.Sighting(each.box, 0.6) for each in super().find(pixels)]

    frames = [scene({1: 10 + 3 * i}) for i in range(25)]
    assert exposed(run(frames, Doubting(frames[1:-1]), look_every=6, audit=False)[0]) == []


def test_a_flash_does_not_end_a_track():
    frames = [scene({1: 10 + 3 * i}) for i in range(30)]
    frames[15] = np.minimum(frames[15].astype(int) + 50, 255).astype(np.uint8)
    _, result = run(frames, FakeModel(), look_every=None, audit=False)
    assert [(p.first_frame, p.last_frame) for p in result.people] == [(0, 29)]


@pytest.mark.parametrize("slows_down", [False, True])
def test_a_change_of_speed_between_two_key_frames_is_followed(slows_down):
    frames = [scene({1: round(20 + 100 * (i / 24) ** 2)}) for i in range(25)]
    output, result = run(frames[::-1] if slows_down else frames, look_every=24, audit=False)
    assert (exposed(output), len(result.people)) == ([], 1)


def test_one_box_around_two_people_gives_neither_the_others_place():
    frames = [scene({1: 60, 2: 100}) + np.uint8(i == 4) for i in range(20)]

    class Lumping(Eyes):
        def find(self, pixels):
            is_lumped = np.array_equal(pixels, frames[4])
            return (
                [privkit.Sighting(Box(60, 20, 124, 90), 0.5)] if is_lumped else super().find(pixels)
            )

    output, result = run(frames, Lumping(), people={1: "keep"}, look_every=None)
    assert (len(result.people), result.status) == (2, "published")
    assert not any(shown(pixels[:, 95:]) for pixels in output)


def test_frames_that_are_searched_side_by_side_give_the_same_tracks():
    class Hurried(Eyes):
        video_threads = 3

    one, other = (
        run(crossing(2), eyes, look_every=None, audit=False) for eyes in (Eyes(), Hurried())
    )
    assert np.array_equal(one[0], other[0])
    assert one[1].people == other[1].people


def test_a_lone_walker_before_a_plain_wall_has_one_track():
    frames = [scene({1: 4 + 3 * i}) for i in range(56)]
    for pixels in frames:
        pixels[redness(pixels) < 25] = 200
    _, result = run(frames, FakeModel(), look_every=None, audit=False)
    assert [(p.first_frame, p.last_frame) for p in result.people] == [(0, 55)]
