"""The pictures on the report's page."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms

import privkit
from privkit._report.page import thumbnails
from privkit.testing import draw_people, installed
from tests import rig, videos
from tests.helpers import TWO_PEOPLE, USE, Idle, backend, protect
from tests.page_reader import COVER, is_covered, page

SCENE = draw_people(TWO_PEOPLE)


def test_a_thumbnail_is_upright_srgb_without_metadata():
    exif = Image.Exif()
    exif[0x0112], exif[0x010E] = 6, "At home"
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    turned = Image.fromarray(SCENE).rotate(90, expand=True)
    turned.save("photo.jpg", exif=exif, icc_profile=profile, quality=98, subsampling=0)
    protect("photo.jpg", report="r.html")
    (picture,) = page().pictures()
    assert picture.size == (160, 120)
    assert is_covered(picture)
    assert [name for name in picture.info if not name.startswith("jfif")] == []


def test_a_thumbnail_does_not_bring_out_what_transparency_hides():
    picture = Image.fromarray(SCENE).convert("RGBA")
    picture.paste((0, 0, 0, 0), (140, 0, 160, 120))
    picture.save("photo.png")
    protect("photo.png", report="r.html")
    assert np.asarray(page().pictures()[0])[:, 148:].min() > 245


def test_the_thumbnail_of_a_cloak_says_that_it_is_not_cloaked(photo):
    protect(photo, others="cloak", report="r.html")
    assert "A detector may find the people in this thumbnail" in page().text


@pytest.mark.parametrize("suffix", [".mp4", ".webm", ".avi", ".mkv", ".gif"])
def test_a_video_is_shown_at_four_moments(suffix):
    videos.write("clip.mp4", [videos.scene({1: 20 + 2 * step}) for step in range(16)])
    with installed(backend("eyes", videos.Eyes())):
        protect("clip.mp4", f"out{suffix}", use={"finder": "eyes"}, report="r.html")
    (sheet,) = page().pictures()
    assert sheet.size == (402, 242)
    assert videos.shown(np.asarray(sheet)) == 0
    assert all(is_covered(sheet, (x, y)) for x, y in [(36, 55), (246, 55), (52, 177), (262, 177)])
    assert page().all("figcaption")[0].text.count(",") == 3


def test_pages_and_deep_pixels_are_shown():
    Path("in").mkdir()
    Image.fromarray(SCENE).save("in/a.tif", save_all=True, append_images=[Image.fromarray(SCENE)])
    Image.fromarray(np.full((40, 50), COVER * 257, np.uint16)).save("in/b.png")
    protect("in", allow_empty=True, report="r.html")
    pages, deep = page().pictures()
    assert page().all("figcaption")[0].text == "Pages 1, 2"
    assert is_covered(pages, (192, 65))
    assert is_covered(deep, (20, 20))


@pytest.mark.parametrize("choice", ["redact", "idle"])
def test_the_audit_pictures_only_a_file_that_passed(photo, cli, choice):
    with installed(Idle):
        protect(photo, "edited.png", others=choice, audit=False)
    run = cli("audit", photo, "edited.png", "--report", "r.html")
    passed = choice == "redact"
    assert run.exit_code == (0 if passed else 3)
    assert list(map(is_covered, page().pictures())) == [True] * passed
    assert ("did not pass" in page().all("h1")[0].text) != passed
    assert "may have helped to make the file" in page().text
    assert "published" not in page().all("header")[0].text.lower()


def test_the_original_is_not_pictured_even_if_it_passes(photo):
    assert privkit.audit(photo, photo, others="keep", use=USE, report="r.html").exit_code == 0
    assert page().pictures() == []


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: shutil.copy("photo.png", path)])
def test_an_output_that_was_replaced_meanwhile_is_not_pictured(photo, spoil):
    protect(photo, on_result=lambda result: spoil(Path(result.output)), report="r.html")
    assert page().pictures() == []
    assert "has changed since it was saved" in page().text


def test_a_thumbnail_that_cannot_be_made_costs_only_itself(monkeypatch):
    def of_pictures(path, side, real=thumbnails.glimpses.of_pictures):
        if path.name == "0.png":
            raise MemoryError
        return real(path, side)

    monkeypatch.setattr(thumbnails.glimpses, "of_pictures", of_pictures)
    assert protect(rig.album(2), report="r.html").exit_code == 0
    assert [picture.width for picture in page().pictures()] == [161]
    assert "No thumbnail. The file could not be read." in page().text


def test_thumbnails_stop_when_the_page_is_full(monkeypatch):
    monkeypatch.setattr(thumbnails, "MOST_BYTES", 1)
    protect(rig.album(3), report="r.html")
    assert len(page().pictures()) == 1
    assert page().text.count("no room for more") == 2
