"""The one path, as plugins and callers meet it."""

import dataclasses
import inspect
import typing
from pathlib import Path

import numpy as np
import pytest

import privkit
from privkit import Kind
from privkit._types.settings import Settings
from privkit.testing import draw_people, draw_walk, installed
from tests.helpers import TWO_PEOPLE, USE, painter, protect, protect_array
from tests.rig import Shift, album


def test_a_protector_is_built_once_for_each_input_and_fetches_its_own_models():
    built = []

    class Counted(painter("counted", 0)):
        def __init__(self, options=None):
            super().__init__(options)
            self.calls = []
            built.append(self)

        def prepare_for(self, kind):
            self.calls.append("prepare")

        def fetch_models(self, backends):
            self.calls.append("fetch")

        def protect(self, task):
            self.calls.append("protect")
            return super().protect(task)

    with installed(Counted):
        assert protect(album(3), "out", others="counted").exit_code == 0
    assert [each.calls for each in built] == [["prepare", "fetch", "protect"]] * 3


def test_protect_names_every_setting_with_its_default():
    parameters = inspect.signature(privkit.protect).parameters
    for field in dataclasses.fields(Settings):
        default = None if field.default is dataclasses.MISSING else field.default
        assert parameters[field.name].default == default


def test_every_type_in_a_report_is_public():
    def records_in(annotation):
        if dataclasses.is_dataclass(annotation):
            yield annotation
        hints = typing.get_type_hints(annotation) if dataclasses.is_dataclass(annotation) else {}
        for inner in [*hints.values(), *typing.get_args(annotation)]:
            yield from records_in(inner)

    names = {each.__name__ for each in records_in(privkit.Report)}
    assert {"CheckRecord", "ModelRecord"} <= names <= set(privkit.__all__)


def test_each_call_that_takes_files_lives_in_the_file_of_its_name():
    modules = {
        name: thing.__module__
        for name in privkit.__all__
        if inspect.isfunction(thing := getattr(privkit, name))
        and not thing.__module__.startswith(("privkit._cli", "privkit._types"))
    }
    assert "protect" in modules
    assert [name for name, module in modules.items() if not module.endswith(f".{name}")] == []


def test_a_plan_is_matched_by_content_and_among_copies_by_name(photo):
    plan = privkit.find_people(photo, use=USE)
    assert plan.inputs[0].sha256 == privkit.file_digest(photo)
    for name in ("copy.png", "third.png"):
        Path(name).write_bytes(photo.read_bytes())
    assert privkit.match_plan(plan, "copy.png") is plan.inputs[0]
    assert privkit.match_plan(plan, "absent.png") is None

    plan.inputs.append(plan.inputs[0].model_copy(deep=True, update={"file": "copy.png"}))
    plan.inputs[1].people[0].choice = "keep"
    assert privkit.match_plan(plan, Path("copy.png").absolute()) is plan.inputs[1]
    with pytest.raises(privkit.UsageError, match="different choices for copies"):
        privkit.match_plan(plan, "third.png")


def test_a_protector_can_run_another_on_a_clip_of_its_own():
    inner = painter("inner", 7)

    class Mirrored(privkit.Protector):
        name = "mirrored"

        def protect(self, task):
            (frame,) = task.clip
            whole = [privkit.Person(1, {0: privkit.Sighting(frame.box)})]
            mirror = privkit.Clip.from_array(frame.pixels[:, ::-1])
            (done,) = privkit.run_protector(inner(), mirror, task, people=whole)
            yield frame.with_pixels(done.pixels[:, ::-1])

    with installed(Mirrored):
        pixels, _ = protect_array(draw_people(TWO_PEOPLE), others="mirrored")
    assert np.unique(pixels).tolist() == [7]


@pytest.mark.parametrize(
    ("inner", "kind", "complaint"),
    [
        (Shift, Kind.PHOTO, "takes silhouettes input"),
        (painter("inner", 7), Kind.PHOTO, "needs to be told the people"),
    ],
)
def test_running_a_protector_on_the_wrong_clip_is_refused(inner, kind, complaint):
    clip = privkit.Clip.from_array(np.dstack([draw_walk()[0]] * 3), kind=kind)
    with pytest.raises(privkit.UsageError, match=complaint):
        privkit.run_protector(inner(), clip, None)
