"""Readers of a video share a decoder, and each still gets every frame in order."""

import gc
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from privkit import Frame, PrivkitError
from privkit._media.videos.passes import Passes
from tests.rig import wait_for

LENGTH = 8


def passes(decoded, length=LENGTH):
    def decode(start):
        for index in range(start, length):
            decoded.append(index)
            yield Frame(np.zeros((1, 1, 3), np.uint8), index)

    return Passes(decode, LENGTH)


def test_passes_side_by_side_decode_once():
    decoded = []
    video = passes(decoded)
    assert len(list(zip(video, video, video, strict=True))) == LENGTH
    assert decoded == list(range(LENGTH))


@given(st.permutations([0, 1, 2] * LENGTH))
def test_readers_at_any_pace_get_every_frame_in_order(turns):
    video = passes([])
    readers, seen = [iter(video) for _ in range(3)], [[], [], []]
    for turn in turns:
        seen[turn].append(next(readers[turn]).index)
    assert seen == [list(range(LENGTH))] * 3


def test_a_file_that_got_shorter_is_an_error():
    with pytest.raises(PrivkitError, match="changed while it was being read"):
        list(passes([], length=3))


def test_a_pass_that_is_given_up_leaves_no_thread():
    before = set(threading.enumerate())
    assert next(iter(passes([]))).index == 0
    gc.collect()
    wait_for(lambda: set(threading.enumerate()) <= before)
