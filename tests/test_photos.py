"""Photos in and out: upright, colour profile kept, nothing else."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin

from benchmarks.folders import riding_along
from privkit._media.photos.read_photo import read_photo
from privkit.testing import FakeModel, draw_people, installed
from tests.helpers import TWO_PEOPLE, backend, person_pixels, protect, read

SCENE = draw_people(TWO_PEOPLE)
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
SUFFIXES = [".jpg", ".png", ".webp", ".avif", ".tif"]
UNDO = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}


def copy_through(source, output):
    (result,) = protect(source, output, others="keep", allow_empty=True).results
    assert result.status == "published", result.verdict
    return result


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("orientation", UNDO)
def test_every_orientation_gives_the_same_upright_output(photo, orientation, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(SCENE).transpose(UNDO[orientation]).save(f"turned{suffix}", exif=exif)
    protect([photo, f"turned{suffix}"])
    assert np.array_equal(read(f"turned.protected{suffix}"), read("photo.protected.png"))


@pytest.mark.parametrize("written", SUFFIXES)
@pytest.mark.parametrize("given", SUFFIXES)
def test_the_profile_is_kept_and_nothing_else(given, written):
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif[ExifTags.Base.Artist] = "SECRET"
    text.add_text("Author", "SECRET")
    source = Path(f"in{given}")
    extras = {"exif": exif, "xmp": b"<x>SECRET</x>", "comment": "SECRET", "pnginfo": text}
    Image.fromarray(SCENE).save(source, icc_profile=PROFILE, **extras)
    source.write_bytes(source.read_bytes() + (b"" if given == ".avif" else b"SECRET trailer"))

    copy_through(source, f"out{written}")
    assert b"SECRET" not in Path(f"out{written}").read_bytes()
    with Image.open(f"out{written}") as output:
        assert output.info["icc_profile"] == PROFILE
        assert output.format == Image.registered_extensions()[written]


@pytest.mark.parametrize("suffix", [".png", ".webp", ".tif"])
def test_lossless_output_leaves_other_pixels_alone(photo, suffix):
    protect(photo, f"out{suffix}")
    assert np.array_equal(read(f"out{suffix}")[:, 60:80], SCENE[:, 60:80])


def test_a_person_under_transparency_is_hidden_in_colour_and_in_alpha():
    alpha = np.where(person_pixels(SCENE), 0, 200).astype(np.uint8)
    Image.fromarray(np.dstack([SCENE, alpha])).save("in.png")
    protect("in.png", "out.png", options={"redact": {"colour": "black"}})
    output = np.asarray(Image.open("out.png"))
    assert (output[person_pixels(SCENE)] == (0, 0, 0, 255)).all()
    assert (output[:, 60:80, 3] == 200).all()


def test_jpeg_output_does_not_reveal_what_transparency_hid():
    Image.fromarray(np.dstack([SCENE, np.zeros(SCENE.shape[:2], np.uint8)])).save("in.png")
    result = copy_through("in.png", "out.jpg")
    assert (read("out.jpg") == 255).all()
    assert "became white" in result.notices[0]


def test_a_cloak_leaves_transparency_as_it_was():
    Image.fromarray(np.dstack([SCENE, np.full(SCENE.shape[:2], 90, np.uint8)])).save("in.png")
    protect("in.png", "out.png", others="cloak")
    assert Image.open("out.png").getchannel("A").getextrema() == (90, 90)


def test_a_wrong_suffix_is_read_by_content(photo):
    photo.rename("really-png.jpg")
    assert protect("really-png.jpg").exit_code == 0
    assert Image.open("really-png.protected.jpg").format == "JPEG"


def test_real_files_of_every_format_come_out_clean(data):
    class Nobody(FakeModel):
        def find(self, pixels):
            return []

    with installed(backend("nobody", Nobody())):
        report = protect(
            data / "formats", "out", others="keep", allow_empty=True, use={"finder": "nobody"}
        )
    published = [result for result in report.results if result.output]
    assert len(published) == len(report.results) >= 44
    for result in published:
        with Image.open(result.input) as source, Image.open(result.output) as output:
            assert output.size == ImageOps.exif_transpose(source).size, result.input
            assert getattr(output, "n_frames", 1) == (
                1 if source.format in ("MPO", "HEIF") else getattr(source, "n_frames", 1)
            ), result.input
            if source.mode != "CMYK":
                assert output.info.get("icc_profile") == source.info.get("icc_profile")
        written = Path(result.output).read_bytes()
        assert not any(mark in written for mark in (b"Exif\0", b"xmpmeta", b"ftypmp4", b"ftypisom"))
    if shutil.which("exiftool") and shutil.which("ffprobe"):
        assert riding_along(data / "formats/jpeg-gps/DSCN0025.jpg")
        assert [each.output for each in published if riding_along(Path(each.output))] == []


def test_real_sideways_photos_are_read_upright(data):
    paths = sorted((data / "formats/orientation").glob("Portrait_*.jpg"))
    upright, *others = (read_photo(path).pixels.astype(int) for path in paths)
    assert len(others) == 7
    # They differ in a printed digit and in JPEG noise. A mirrored one would be 43 apart.
    assert all(np.abs(other - upright).mean() < 5 for other in others)


def test_a_box_in_the_colour_of_the_transparent_ground_leaves_no_outline_in_alpha():
    body = person_pixels(SCENE, TWO_PEOPLE[0])
    cut_out = np.dstack([SCENE, np.full(body.shape, 255, np.uint8)]) * body[..., None]
    Image.fromarray(cut_out).save("in.png")
    protect("in.png", "out.png", options={"redact": {"colour": "black", "shape": "box"}})
    alpha = Image.open("out.png").getchannel("A")
    assert alpha.crop(alpha.getbbox()).getextrema() == (255, 255)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_the_metadata_check_sees_a_tag_in_every_format(suffix):
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif[ExifTags.Base.Artist] = "somebody"
    text.add_text("Author", "somebody")
    tag = {"pnginfo": text} if suffix == ".png" else {"exif": exif}
    Image.fromarray(SCENE).save(f"in{suffix}", **tag)
    assert read_photo(Path(f"in{suffix}")).metadata
