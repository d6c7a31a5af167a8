"""Pages, animations, 16 bits, and files whose names mislead."""

from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageSequence, PngImagePlugin

from privkit._media.photos.read_photo import read_photo
from privkit.testing import FakeModel, draw_people, installed
from tests import videos
from tests.helpers import FAKE_FLAGS, TWO_PEOPLE, Idle, files, person_pixels, protect, read
from tests.test_photos import PROFILE, UNDO, copy_through

SCENE = draw_people(TWO_PEOPLE)
LOW_BITS = np.random.default_rng(0).integers(0, 256, SCENE.shape, np.uint16)
DEEP = SCENE.astype(np.uint16) * 256 + LOW_BITS
GAP = np.s_[:, 60:80]


def save_all(path, frames, **options):
    first, *others = map(Image.fromarray, frames)
    first.save(path, save_all=True, append_images=others, **options)
    return Path(path)


def all_frames(path, mode="RGB"):
    with Image.open(path) as image:
        return [np.asarray(frame.convert(mode)) for frame in ImageSequence.Iterator(image)]


def save_deep(path, bands):
    if path.endswith(".tif"):
        tifffile.imwrite(path, bands, photometric="rgb" if bands.ndim == 3 else None)
    else:
        cv2.imwrite(path, bands[..., [2, 1, 0, 3][: bands.shape[2]]] if bands.ndim == 3 else bands)


def read_deep(path):
    bands = cv2.imread(path, cv2.IMREAD_UNCHANGED)
    return bands[..., [2, 1, 0, 3][: bands.shape[2]]] if bands.ndim == 3 else bands


def test_every_page_is_treated_at_its_own_size():
    save_all("scan.tif", [SCENE, SCENE[:115, :70], SCENE[:, ::-1]], description="SECRET")
    (result,) = protect("scan.tif", "out.tif").results
    pages = all_frames("out.tif")
    assert [page.shape[:2] for page in pages] == [(120, 160), (115, 70), (120, 160)]
    assert not any(FakeModel().find(page) for page in pages)
    assert [(p.number, p.first_frame) for p in result.people] == list(enumerate([0, 0, 1, 2, 2], 1))
    assert b"SECRET" not in Path("out.tif").read_bytes()


def test_pages_are_published_together_or_not_at_all():
    save_all("scan.tif", [SCENE, draw_people([])])
    before = files()
    assert "Nobody was found on page 2" in protect("scan.tif").results[0].verdict
    with installed(Idle):
        assert "page 1" in protect("scan.tif", others="idle", allow_empty=True).results[0].verdict
    assert "must be a .tif" in protect("scan.tif", "out.jpg").results[0].verdict
    assert protect("scan.tif", people={1: "keep"}).exit_code == 2
    assert files() == before
    assert protect("scan.tif", allow_empty=True).exit_code == 0


def test_a_tiffs_thumbnail_is_no_page():
    with tifffile.TiffWriter("in.tif") as writer:
        writer.write(SCENE[::4, ::4], subfiletype=1)
        writer.write(SCENE)
    protect("in.tif", "out.tif")
    assert [page.shape for page in all_frames("out.tif")] == [SCENE.shape]


@pytest.mark.parametrize("suffix", [".png", ".webp", ".avif"])
def test_every_frame_of_an_animation_is_treated_and_keeps_its_length(suffix):
    frames, lengths = [videos.scene({1: 20 + 6 * i}) for i in range(6)], [40, 80, 40, 120, 40, 60]
    source = save_all(f"in{suffix}", frames, duration=lengths, lossless=True, icc_profile=PROFILE)
    (result,) = protect(source, f"out{suffix}").results
    assert result.exit_code == 0, result.verdict
    assert [videos.shown(frame) for frame in all_frames(f"out{suffix}")] == [0] * 6
    with Image.open(f"out{suffix}") as image:
        kept = [frame.load() and frame.info["duration"] for frame in ImageSequence.Iterator(image)]
        assert (kept, image.info["icc_profile"]) == (lengths, PROFILE)
    protect(source, "out.mp4")
    assert videos.times("out.mp4") == pytest.approx([0, 0.04, 0.12, 0.16, 0.28, 0.32])


@pytest.mark.parametrize("suffix", [".png", ".webp"])
def test_frames_that_come_out_equal_are_still_audited(suffix):
    frames = [SCENE + person_pixels(SCENE)[..., None] * np.uint8(i) for i in range(3)]
    (result,) = protect(save_all(f"in{suffix}", frames, lossless=True), f"out{suffix}").results
    assert (result.exit_code, len(all_frames(f"out{suffix}"))) == (0, 1)


def test_an_animation_keeps_its_transparency_and_loses_its_poster():
    clear = np.full(SCENE.shape[:2], 99, np.uint8)
    frames = [np.dstack([np.roll(SCENE, shift, 1), clear]) for shift in (30, 0, 2)]
    protect(save_all("in.png", frames, default_image=True), "out.png")
    first, _ = all_frames("out.png", "RGBA")
    assert (first[person_pixels(SCENE)] == (0x60, 0x60, 0x60, 255)).all()
    assert first[0, 70, 3] == 99


@pytest.mark.parametrize("written", [".png", ".tif"])
@pytest.mark.parametrize("given", [".png", ".tif"])
def test_sixteen_bits_are_kept_except_under_a_cover(given, written):
    save_deep(f"in{given}", np.dstack([DEEP, LOW_BITS[..., 0] + 30000]))
    (result,) = protect(f"in{given}", f"out{written}").results
    output = read_deep(f"out{written}")
    assert np.array_equal(output[GAP], read_deep(f"in{given}")[GAP])
    assert (output[person_pixels(SCENE)] == (0x6060, 0x6060, 0x6060, 65535)).all()
    assert result.notices == []


@pytest.mark.parametrize("written", [".png", ".tif"])
def test_deep_pictures_keep_their_profile_and_grey_stays_grey(written):
    tifffile.imwrite("in.tif", DEEP, iccprofile=PROFILE)
    copy_through("in.tif", f"out{written}")
    assert Image.open(f"out{written}").info["icc_profile"] == PROFILE
    save_deep("grey.png", DEEP[..., 1])
    copy_through("grey.png", f"grey.out{written}")
    assert np.array_equal(read_deep(f"grey.out{written}"), DEEP[..., 1])


def test_twelve_bits_stored_in_sixteen_do_not_hide_a_person_from_the_finder():
    with_hot_pixel = DEEP >> 4
    with_hot_pixel[5, 5] = 65535
    save_deep("in.png", with_hot_pixel)
    assert len(protect("in.png", "out.png").results[0].people) == 2
    assert np.array_equal(read_deep("out.png")[GAP], (DEEP >> 4)[GAP])
    assert len(np.unique(read_deep("out.png")[person_pixels(SCENE)])) == 1


def test_someone_who_shows_only_in_the_low_bits_is_not_published():
    save_deep("in.png", np.hstack([DEEP, SCENE.astype(np.uint16)]))
    (result,) = protect("in.png", "out.png").results
    assert not read_deep("out.png")[:, 160:].any()
    assert "Shadows too dark" in result.notices[0]


def test_rare_layouts_of_sixteen_bits_are_read_right():
    tifffile.imwrite("negative.tif", ~DEEP[..., 1], photometric="miniswhite")
    assert np.array_equal(read_photo(Path("negative.tif")).pixels[..., 1], SCENE[..., 1])
    fourth = {"photometric": "rgb", "extrasamples": ["unspecified"]}
    tifffile.imwrite("infrared.tif", np.dstack([DEEP, DEEP[..., 0]]), **fourth)
    copy_through("infrared.tif", "out.tif")
    assert np.array_equal(tifffile.imread("out.tif"), DEEP)
    planes = {"photometric": "rgb", "planarconfig": "separate"}
    tifffile.imwrite("packed.tif", DEEP.transpose(2, 0, 1), **planes, compression="zlib")
    assert np.array_equal(read_photo(Path("packed.tif")).pixels, SCENE)
    tifffile.imwrite("raw.tif", DEEP.transpose(2, 0, 1), **planes)
    assert np.array_equal(read_photo(Path("raw.tif")).deep.colour, DEEP)


@pytest.mark.parametrize("orientation", UNDO)
def test_deep_pictures_are_turned_upright(orientation):
    bands = [Image.fromarray(DEEP[..., n]).transpose(UNDO[orientation]) for n in range(3)]
    tifffile.imwrite("in.tif", np.dstack(bands), extratags=[(274, "H", 1, orientation)])
    assert np.array_equal(read_photo(Path("in.tif")).deep.colour, DEEP)


def test_a_loss_of_depth_or_of_colour_tags_is_announced():
    save_deep("deep.png", DEEP)
    assert copy_through("deep.png", "deep.jpg").notices == ["Reduced to 8 bits a channel."]
    tags = PngImagePlugin.PngInfo()
    tags.add(b"cICP", bytes([12, 13, 0, 1]))
    Image.fromarray(SCENE).save("wide.png", pnginfo=tags)
    assert "colours may look different" in copy_through("wide.png", "out.png").notices[0]


def test_jpeg_output_shows_no_loss():
    sample = read(Path(__file__).parents[1] / "privkit/sample.jpg")
    Image.fromarray(sample).save("in.png")
    copy_through("in.png", "out.jpg")
    assert cv2.PSNR(sample, read("out.jpg")) > 40


def test_a_folder_goes_by_content_whatever_the_names():
    Path("roll").mkdir()
    photos = ["IMG 1.JPG", "été [2].jpeg", "-3.png", "photo.mp4", "no suffix", "a\nb.WebP"]
    for name in photos:
        Image.fromarray(SCENE).save(Path("roll", name), "JPEG")
    clip = videos.write("clip.mp4", [SCENE] * 3).read_bytes()
    for name in ("CLIP.MOV", "clip.jpg", "clip.download", "._CLIP.MOV", ".hidden"):
        Path("roll", name).write_bytes(clip)
    report = protect("roll", "out")
    assert (report.exit_code, sorted(report.skipped)) == (0, ["roll/._CLIP.MOV", "roll/.hidden"])
    assert {path.name for path in Path("out").iterdir()} == {
        *("IMG 1.JPG", "été [2].jpeg", "-3.png", "photo.mp4.png", "no suffix.png", "a\nb.WebP"),
        *("CLIP.MOV", "clip.jpg.mp4", "clip.download.mp4"),
    }


def test_a_name_with_a_leading_dash_can_follow_two_dashes(cli, photo):
    photo.rename("-a.png")
    assert cli("body", "redact", *FAKE_FLAGS, "--", "-a.png", fakes=False).exit_code == 0
    assert Path("-a.protected.png").exists()
