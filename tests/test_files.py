"""Bad inputs, outputs' names, and never losing a file."""

import errno
import os
from pathlib import Path

import pytest
from PIL import Image

from privkit import PrivkitError, UsageError
from privkit.testing import draw_people, installed
from tests.helpers import TWO_PEOPLE, Idle, files, protect, read


def cut_short(path):
    Image.fromarray(draw_people(TWO_PEOPLE)).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("bad.jpg", lambda path: None, "No such file"),
        ("bad.jpg", Path.touch, "empty"),
        ("bad.jpg", lambda path: path.write_text("a shopping list"), "not a photo or video"),
        (
            "bad.jpg",
            lambda path: path.write_text("%!PS-Adobe-3.0 EPSF-3.0"),
            "not a photo or video",
        ),
        ("bad.jpg", os.mkfifo, "not a regular file"),
        *[(f"bad.{kind}", cut_short, "truncated") for kind in ("jpg", "png", "webp", "tif")],
        ("bad.tif", lambda path: Image.new("F", (9, 9)).save(path), "32-bit"),
    ],
)
def test_an_unreadable_input_gets_one_line(cli, name, make, message):
    make(Path(name))
    before = files()
    run = cli("body", "redact", name)
    (line,) = run.stderr.splitlines()
    assert run.exit_code == 1
    assert name in line
    assert message in line
    assert files() == before


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_the_output_may_not_name_the_input(cli, photo, link):
    if link:
        link(photo, "alias.png")
    before = files()
    run = cli("body", "redact", photo, "-o", "alias.png" if link else "./photo.png", "--force")
    assert run.exit_code == 2
    assert "would destroy the input" in run.stderr
    assert files() == before


def test_nothing_else_may_land_on_an_input_either(photo):
    Path("out.failed.png").write_bytes(photo.read_bytes())
    for source, output, more in [
        (photo, ".", {}),
        (photo, None, {"report": photo}),
        ("out.failed.png", "out.png", {"keep_failed": True}),
    ]:
        with pytest.raises(UsageError, match="would destroy the input"):
            protect(source, output, force=True, **more)


def test_two_inputs_may_not_share_an_output(photo):
    Path("other").mkdir()
    Path("other/photo.png").write_bytes(photo.read_bytes())
    with pytest.raises(UsageError, match="would be both"):
        protect([photo, "other/photo.png"], "out")


def test_a_strangers_file_is_replaced_only_by_force(cli, photo):
    Path("photo.protected.png").write_text("somebody's work")
    run = cli("body", "redact", photo)
    assert run.exit_code == 1
    assert "--force" in run.stderr
    assert Path("photo.protected.png").read_text() == "somebody's work"
    assert cli("body", "redact", photo, "--force").exit_code == 0
    assert read("photo.protected.png").shape == read(photo).shape


def test_our_own_output_is_replaced_until_somebody_edits_it(photo):
    assert [protect(photo, report="r.json").exit_code for _ in range(2)] == [0, 0]
    with Path("photo.protected.png").open("ab") as file:
        file.write(b"edited")
    assert protect(photo).exit_code == 1


def test_a_strangers_report_stops_the_run_before_any_work(photo):
    Path("r.json").write_text("{}")
    with pytest.raises(PrivkitError, match="not an earlier output"):
        protect(photo, report="r.json")
    assert sorted(files()) == ["photo.png", "r.json"]


def test_a_withheld_output_is_saved_apart_and_so_is_the_earlier_one(photo):
    protect(photo, "out.png", others="keep")
    with installed(Idle):
        (result,) = protect(photo, "out.png", others="idle", keep_failed=True).results
    assert sorted(files()) == ["out.earlier.png", "out.failed.png", "photo.png"]
    assert (result.output, result.failed_output) == (None, "out.failed.png")
    assert "The earlier output is now at out.earlier.png." in result.notices


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_write_that_breaks_off_leaves_only_the_earlier_output_set_aside(
    cli, photo, monkeypatch, error
):
    protect(photo)
    before = files()
    before["photo.protected.earlier.png"] = before.pop("photo.protected.png")

    def fail(descriptor):
        raise error

    monkeypatch.setattr(os, "fsync", fail)
    assert cli("body", "redact", photo, "--style", "blur").exit_code in (1, 130)
    assert files() == before


def test_an_output_below_a_file_is_a_clear_error(photo):
    (result,) = protect(photo, "photo.png/out.png").results
    assert "not a folder" in result.verdict


@pytest.fixture
def album():
    Path("album/trip").mkdir(parents=True)
    image = Image.fromarray(draw_people(TWO_PEOPLE))
    image.save("album/a.PNG")
    image.save("album/trip/b.bmp")
    Path("album/trip/b.xmp").write_text("sidecar")
    return Path("album")


def test_a_folder_is_mirrored_and_other_files_are_not_copied(album):
    before = files()
    report = protect(album)
    assert files().keys() - before == {"album.protected/a.PNG", "album.protected/trip/b.bmp.png"}
    assert report.skipped == {"album/trip/b.xmp": "not a photo or video"}


def test_sidecars_from_macos_are_skipped(album):
    (album / "._a.PNG").write_bytes(b"left by macOS")
    report = protect(album)
    assert (report.exit_code, report.skipped["album/._a.PNG"]) == (0, "not a photo or video")


def test_failed_outputs_of_a_folder_go_to_a_folder_of_their_own(album):
    before = files()
    with installed(Idle):
        protect(album, "out", others="idle", keep_failed=True)
    assert files().keys() - before == {"out.failed/a.PNG", "out.failed/trip/b.bmp.png"}


def test_an_output_folder_inside_the_input_is_not_treated_again(album):
    assert [len(protect(album, "album/out").results) for _ in range(2)] == [2, 2]
    with pytest.raises(UsageError, match="is the input folder"):
        protect(album, "album/")


def test_an_inputs_randomness_does_not_depend_on_the_rest_of_the_batch(album):
    settings = {"others": "cloak", "seed": 5, "options": {"cloak": {"recipe": "tog", "steps": 9}}}
    protect(album, "all", **settings)
    protect("album/a.PNG", "one/", **settings)
    assert files()["all/a.PNG"] == files()["one/a.PNG"] != files()["all/trip/b.bmp.png"]


def test_an_output_folder_that_holds_inputs_is_refused_even_with_force(album):
    with pytest.raises(UsageError, match="holds the input"):
        protect(album, "album/trip", force=True)


def test_another_inputs_output_is_replaced_only_by_force(photo, album):
    protect(photo, "out.png")
    Image.fromarray(draw_people([])).save("empty.png")
    (result,) = protect("empty.png", "out.png", force=True).results
    assert (result.exit_code, "out.png is still there" in result.notices[-1]) == (4, True)
    (result,) = protect("album/trip/b.bmp", "out.png").results
    assert (result.exit_code, "made from another input" in result.verdict) == (1, True)
    (result,) = protect("album/trip/b.bmp", "out.png", force=True).results
    assert "Replaced out.png, which was not made from this input." in result.notices


def test_a_pattern_given_again_skips_our_outputs(photo):
    protect(photo)
    report = protect(sorted(Path().glob("*.png")))
    assert (report.exit_code, list(report.skipped)) == (0, ["photo.protected.png"])


def test_an_unusable_state_folder_is_named_before_any_work(photo, monkeypatch):
    monkeypatch.setenv("PRIVKIT_HOME", str(photo))
    with pytest.raises(PrivkitError, match="Set PRIVKIT_HOME"):
        protect(photo)


def test_a_loop_of_links_as_the_output_is_an_error_not_a_crash(cli, album):
    Path("loop").symlink_to("loop")
    assert cli("body", "redact", album, "-o", "loop").exit_code == 1
