"""The shipped manifold of bodies, building one from photos, and the guide search."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import privkit
from privkit import Box, Manifold, UsageError
from privkit.testing import installed
from privkit_swap.backends.generator import PROMPT
from privkit_swap.bodies import vocabulary as words
from privkit_swap.bodies.choosing import read_manifold, suits_adapter
from privkit_swap.bodies.from_photos import activity_named
from privkit_swap.bodies.recipe import invent_people, shipped_entries
from privkit_swap.bodies.search import crop_view, find_guide, unit, view_around
from privkit_swap.roles import BODY_DESCRIBER
from tests import tiny_swap
from tests.helpers import ROOT, SAMPLE, backend, read

SHIPPED = ROOT / "manifolds/bodies/bodies.manifold"


@pytest.fixture(scope="module")
def tiny_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    tiny_swap.save_siglip(folder)
    tiny_swap.save_clip(folder)
    return folder


@pytest.fixture
def build(cli, tiny_folder, monkeypatch):
    monkeypatch.setenv("PRIVKIT_MODELS", str(tiny_folder))
    return lambda *more: cli("manifold", "build", "bodies", "photos", "--offline", *more)


def save_photos(*names):
    for seed, name in enumerate(names):
        path = Path("photos", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        pixels = np.random.default_rng(seed).integers(0, 256, (200, 150, 3), np.uint8)
        Image.fromarray(pixels).save(path)


def activities():
    return [entry["activity"] for entry in Manifold.load("bodies.manifold").entries]


def test_the_shipped_file_is_what_the_recipe_describes():
    for manifold in (read_manifold(SHIPPED), Manifold.shipped("bodies")):
        assert manifold.entries == shipped_entries()
        assert (manifold.embedder, list(manifold.arrays)) == ("siglip", ["embeddings"])
        assert not suits_adapter(manifold)
    assert SHIPPED.stat().st_size < 10**6


def test_every_trait_is_balanced_in_every_activity():
    people = invent_people()
    assert len({person.description for person in people}) == len(people) == 20 * 24
    for activity in words.ACTIVITIES:
        own = [person for person in people if person.activity == activity]
        assert len({(person.gender, person.age, person.build) for person in own}) == len(own) == 24
        for trait in words.Traits._fields[1:]:
            counts = Counter(getattr(person, trait) for person in own)
            assert len(counts) > 1
            assert len(set(counts.values())) == 1


def test_the_activities_are_mpiis(data):
    names = (data / "people/mpii-activities/categories.txt").read_text().splitlines()
    assert list(words.ACTIVITIES) == names


def test_everyone_is_a_clothed_adult_whose_prompt_clip_reads_whole():
    from open_clip.tokenizer import SimpleTokenizer

    tokenizer = SimpleTokenizer()
    for entry in shipped_entries():
        assert re.search(
            r"(wo)?man in (her|his) [a-z ]+ties .*, wearing a \w", entry["description"]
        )
        assert len(tokenizer.encode(PROMPT.format(entry["description"]))) + 2 <= 77


@st.composite
def searches(draw):
    rng, count = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.integers(2, 30))
    kinds = rng.integers(0, 4, count)
    vectors = (np.eye(8)[kinds] + rng.normal(0, 0.3, (count, 8))) * rng.uniform(1, 20, (count, 1))
    entries = [{"activity": f"a{kind}", "description": str(row)} for row, kind in enumerate(kinds)]
    manifold = Manifold(
        kind="bodies", embedder="e", entries=entries, arrays={"embeddings": vectors}
    )
    return manifold, rng.normal(size=8)


@given(searches())
def test_the_guide_is_the_furthest_body_of_the_closest_activity(search):
    manifold, person = search
    guide, vectors = find_guide(manifold, person, "e"), manifold.arrays["embeddings"]
    cosines, members = unit(vectors) @ unit(person), {}
    for row, entry in enumerate(manifold.entries):
        members.setdefault(entry["activity"], []).append(row)
    middles = {name: unit(unit(vectors[rows]).sum(0)) @ person for name, rows in members.items()}
    assert guide.activity == max(middles, key=middles.get)
    rows = members[guide.activity]
    if rows != [cosines.argmax()]:
        assert int(guide.description) == min(rows, key=cosines.__getitem__)
    assert np.allclose(guide.embedding, vectors[int(guide.description)])


@given(searches(), st.integers(0, 5))
def test_nobody_is_their_own_guide_at_any_attempt(search, attempt):
    manifold, _ = search
    assert find_guide(manifold, manifold.arrays["embeddings"][0], "e", attempt).description != "0"


def test_a_manifold_is_not_searched_with_another_embedder():
    with pytest.raises(UsageError, match="built with siglip, so it cannot be searched with other"):
        find_guide(Manifold.shipped("bodies"), np.ones(768, np.float32), "other")


@given(st.integers(0, 49), st.integers(0, 29), st.integers(1, 50), st.integers(1, 30))
def test_a_view_is_a_square_with_the_whole_person(left, top, width, height):
    box = Box(left, top, left + width, top + height).intersection(Box(0, 0, 50, 30))
    pixels = np.zeros((30, 50, 3), np.uint8)
    pixels[box.slices] = 255
    crop = crop_view(pixels, view_around(box))
    assert crop.shape[0] == crop.shape[1]
    assert (crop[..., 0] == 255).sum() == box.area


@pytest.mark.parametrize(
    ("folder", "activity"),
    [
        ("Water_Activities", "water activities"),
        ("inactivity quiet-light", "inactivity quiet/light"),
        ("Yoga", "Yoga"),
    ],
)
def test_a_folders_name_is_its_activity(folder, activity):
    assert activity_named(folder) == activity


def test_photos_are_sorted_by_folder_and_neither_pictures_nor_names_reach_a_prompt(build):
    save_photos("running/ann.png", "running/deep/bob.png", "Jane Doe/1.png", "loose.png")
    Path("photos/running/copy.png").write_bytes(Path("photos/running/ann.png").read_bytes())
    done = build()
    assert done.exit_code == 0, done.stderr
    manifold = read_manifold(Path("bodies.manifold"))
    assert manifold.source == "4 photos: 3 sorted by folder, 1 labelled zero-shot"
    assert Counter(activities()) >= Counter({"running": 2, "Jane Doe": 1})
    assert {name: each.shape for name, each in manifold.arrays.items()} == {"embeddings": (4, 768)}
    assert not any("Jane" in entry["description"] for entry in manifold.entries)
    assert b"ann.png" not in Path("bodies.manifold").read_bytes()
    assert Path("bodies.manifold").stat().st_size < 4 * 768 * 4 + 2000
    assert (manifold.embedder, suits_adapter(manifold)) == ("siglip", False)

    assert build("--zero-shot").exit_code == 0
    assert set(activities()) <= words.ACTIVITIES.keys()


def test_zero_shot_labels_follow_the_embeddings(build):
    terms = ["skiing", "woman", "seventies", "red", "parka", "cycling", "heavyset"]

    class Reader:
        def __init__(self):
            self.photos = iter([[1, 1, 1, 1, 1, 0, 0], [0, -1, 0, 0, 0, 1, 1]])

        def embed_photo(self, pixels):
            return np.array([*next(self.photos), 0], np.float32)

        def embed_texts(self, texts):
            return np.array([[*(t in text.split() for t in terms), 1] for text in texts], float)

    save_photos("1.png", "2.png")
    with installed(backend("reader", Reader(), BODY_DESCRIBER)):
        assert build("--use", "body-describer=reader").exit_code == 0
    skier, cyclist = (entry["description"] for entry in Manifold.load("bodies.manifold").entries)
    assert activities() == ["winter activities", "bicycling"]
    assert re.fullmatch(r"a \w+ woman in her seventies .* red parka .*, skiing", skier)
    assert re.fullmatch(r"a heavyset man .*, cycling on a road", cyclist)


def test_clip_interrogator_stores_its_embedding_before_normalisation(build, monkeypatch):
    def no_download(*arguments, **settings):
        raise AssertionError("clip-interrogator tried to download")

    monkeypatch.setattr("requests.get", no_download)
    save_photos("1.png", "2.png")
    done = build("--preset", "paper")
    assert (done.exit_code, done.stdout) == (0, ""), done.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["bodies.manifold", "photos"]
    manifold = Manifold.load("bodies.manifold")
    assert suits_adapter(manifold)
    stored = manifold.arrays["embeddings"][0]
    describer = privkit.load_backends(preset="paper", offline=True).get(BODY_DESCRIBER)
    with pytest.warns(Warning, match="autocast"):
        (stock,) = describer._interrogator.image_to_features(Image.open("photos/1.png")).cpu()
    assert np.allclose(unit(stored), stock, atol=0.01)
    assert np.linalg.norm(stored) > 1.5


@pytest.mark.parametrize(
    ("prepare", "complaint"),
    [
        (lambda: None, "photos is not a folder"),
        (lambda: Path("photos/running").mkdir(parents=True), "no photos in photos"),
        (lambda: save_photos("1.png"), "only one distinct photo"),
        (lambda: (save_photos("1.png"), Path("photos/2.jpg").write_text("x")), "2.jpg"),
    ],
)
def test_a_folder_that_will_not_do_is_refused(build, prepare, complaint):
    prepare()
    done = build()
    assert (done.exit_code, complaint in done.stderr) == (1, True), done.stderr
    assert not Path("bodies.manifold").exists()


@pytest.mark.weights
def test_the_published_siglip_gives_the_shipped_embeddings_and_knows_the_sample():
    describer, manifold = privkit.load_backends().get(BODY_DESCRIBER), Manifold.shipped("bodies")
    rows = [0, 250, 479]
    fresh = describer.embed_texts([words.caption(manifold.entries[r]["description"]) for r in rows])
    assert ((unit(fresh) * unit(manifold.arrays["embeddings"][rows])).sum(axis=1) > 0.9999).all()

    jobs = unit(describer.embed_texts([words.caption(job) for job in ("an astronaut", "a chef")]))
    astronaut, chef = jobs @ unit(describer.embed_photo(read(SAMPLE)))
    assert astronaut > chef + 0.05
