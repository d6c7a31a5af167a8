"""What privkit parses itself either works or gives its own error, whatever it is given.

PRIVKIT_FUZZ_EXAMPLES sets the length of the run.
"""

import io
import json
import os
import pickle
from contextlib import suppress
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import privkit
from privkit import Manifold, Plan, PrivkitError
from privkit._cli import parsing
from privkit._media.sequences.array_pickle import dump_array, load_array
from privkit._people.choices import Choices
from privkit._plugins.registry import registry
from privkit._types.settings import Settings
from privkit.testing import draw_people, draw_walk
from tests import videos
from tests.helpers import TWO_PEOPLE, USE, protect

fuzzed = settings(max_examples=int(os.environ.get("PRIVKIT_FUZZ_EXAMPLES", "120")))
NUMBERS = st.integers(-2, 200) | st.integers() | st.floats() | st.just(10**400)
JSON = st.recursive(
    st.none() | st.booleans() | NUMBERS | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=5,
)
ARRAYS = arrays(
    st.sampled_from(["?", "u1", ">u2", "<i8", "f4"]), array_shapes(min_dims=3, max_dims=3)
)


def damaged(draw, data):
    data = bytearray(data)
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, min(len(data), 2000)))
        data[at : at + draw(st.sampled_from([0, 1, 1, 4, 10**6]))] = draw(st.binary(max_size=4))
    return bytes(data)


def places(value, path=()):
    inside = value if isinstance(value, dict) else dict(enumerate(value))
    for key, each in inside.items():
        yield (*path, key)
        if isinstance(each, dict | list):
            yield from places(each, (*path, key))


def edited(draw, text):
    """With one value replaced or deleted."""
    document = json.loads(text)
    *path, key = draw(st.sampled_from(list(places(document))))
    holder = reduce(getitem, path, document)
    if draw(st.integers(0, 5)):
        holder[key] = draw(JSON)
    else:
        del holder[key]
    return json.dumps(document)


@pytest.fixture(params=["photo.png", "clip.mp4"])
def planned(request, photo, monkeypatch):
    videos.write("clip.mp4", [draw_people(TWO_PEOPLE)] * 2)
    # A crash would otherwise pass for a failed input.
    monkeypatch.setenv("PRIVKIT_DEBUG", "1")
    return request.param, privkit.find_people(request.param, use=USE).to_json()


@fuzzed
@given(st.data())
def test_an_edited_plan_is_followed_or_refused(planned, data):
    source, text = planned
    Path("plan.json").write_text(edited(data.draw, text))
    with suppress(PrivkitError):
        (result,) = protect(source, plan="plan.json", allow_empty=True).results
        assert all(person.choice != "keep" for person in result.people)


@fuzzed
@given(st.data())
def test_a_damaged_plan_opens_and_saves_or_is_refused(planned, data):
    Path("plan.json").write_bytes(damaged(data.draw, planned[1].encode()))
    with suppress(PrivkitError):
        saved = Plan.load("plan.json").to_json()
        Path("plan.json").write_text(saved)
        assert Plan.load("plan.json").to_json() == saved


@fuzzed
@given(st.data())
def test_any_value_of_any_option_is_taken_or_refused_by_name(data):
    known = registry().protectors
    name, option = data.draw(
        st.sampled_from([(n, o) for n in sorted(known) for o in known[n].Options.model_fields])
    )
    value = data.draw(
        st.text(max_size=12) | NUMBERS.map(str) | st.sampled_from(["#12", "a\0", "~x"])
    )
    try:
        choices = Choices(Settings(options=parsing.parse_set([f"{name}.{option}={value}"], {})))
    except PrivkitError as error:
        said = str(error)
    else:
        said = name + choices.protector(name).options.model_dump_json()
        assert json.dumps(
            choices.protector(name).options.model_dump(), allow_nan=False, default=str
        )
    assert name in said or value.strip() in said or str(Path(value.strip())) in said


@fuzzed
@given(st.text("0123456789²٣=+ keepdact", max_size=12) | st.just("9" * 5000 + "=keep"))
def test_any_choice_is_understood_or_refused(argument):
    with suppress(privkit.UsageError):
        ((number, choice),) = Choices(Settings(people=parsing.people([argument]))).numbered.items()
        assert number >= 1
        assert bool(choice) != ("keep" in argument)


def small_manifold(count=3):
    embeddings = np.eye(count, 4, dtype=np.float32)
    entries = [{"name": f"é{number}"} for number in range(count)]
    return Manifold(
        kind="bodies", embedder="e", source="s", entries=entries, arrays={"embeddings": embeddings}
    )


@fuzzed
@given(st.data())
def test_a_damaged_manifold_opens_whole_or_is_refused(data):
    small_manifold().save("m.manifold", force=True)
    if data.draw(st.booleans()):
        Path("m.manifold").write_bytes(damaged(data.draw, Path("m.manifold").read_bytes()))
    else:
        with safetensors.safe_open("m.manifold", "numpy") as file:
            header = {key: edited(data.draw, text) for key, text in file.metadata().items()}
        safetensors.numpy.save_file(dict(small_manifold().arrays), "m.manifold", header)
    with suppress(PrivkitError):
        opened = Manifold.load("m.manifold")
        assert len(opened.entries) == len(opened.arrays["embeddings"])
        assert np.isfinite(opened.arrays["embeddings"]).all()


@fuzzed
@given(ARRAYS, st.integers(0, 5), st.permutations(range(3)))
def test_any_pickled_array_comes_back(array, protocol, axes):
    array = array.transpose(axes)
    for data in (pickle.dumps(array, protocol), dump_array(array)):
        np.testing.assert_array_equal(load_array(io.BytesIO(data)), array)


def test_a_text_pickle_from_python_2_comes_back():
    start = b"cnumpy.core.multiarray\n_reconstruct\n(tR(I1\n(I1\nI1\nI2\ntcnumpy\ndtype\n"
    data = start + b"(S'u1'\nI0\nI1\ntR(I3\nS'|'\ntbI00\nS'\\x00\\xff'\ntb."
    assert load_array(io.BytesIO(data)).tolist() == [[[0, 255]]]


@fuzzed
@given(st.data(), st.sampled_from([0, 2, 4, 5, "npy"]))
def test_a_damaged_sequence_gives_silhouettes_or_is_refused(data, protocol):
    walk, file = draw_walk()[:2, ::4, ::4], io.BytesIO()
    np.save(file, walk) if protocol == "npy" else pickle.dump(walk, file, protocol)
    Path("walk.pkl").write_bytes(damaged(data.draw, file.getvalue()))
    with suppress(PrivkitError):
        assert 0 < len(privkit.read_sequence("walk.pkl")) <= walk.size
