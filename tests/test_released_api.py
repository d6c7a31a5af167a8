"""Programs written against a release keep working, and whatever joins the API is meant to."""

import pytest

from tests.surface import ADDED, RELEASED, stored, surface


@pytest.fixture(scope="module")
def today():
    return surface()


def test_nothing_that_was_released_is_gone_or_changed(today):
    assert sorted(stored(RELEASED) - today) == []


def test_every_addition_is_on_record(today):
    """If it is meant to be public, run `python -m tests.surface` and commit the difference."""
    assert sorted(today - stored(RELEASED)) == sorted(stored(ADDED))
