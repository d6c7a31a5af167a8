"""Videos and photos as phones, cameras, calls and editors leave them."""

import io
import struct
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

import privkit
from privkit._media.photos.backdrop import Backdrop
from privkit._media.videos.claimed_frames import claimed_frames
from privkit._media.videos.read_video import read_video
from privkit._protect.spool import spool
from privkit.testing import FakeModel, draw_people
from tests import helpers
from tests.helpers import TWO_PEOPLE, USE
from tests.videos import Eyes, protect, read, scene, shown, write

WALK = [scene({1: 10 + 4 * i}) for i in range(10)]
SCENE = draw_people(TWO_PEOPLE)
pytestmark = pytest.mark.usefixtures("eyes")


def says(result, words):
    return any(words in each for each in (result.verdict, *result.notices))


def joined(name, *parts):
    Path(name).write_bytes(b"".join(Path(each).read_bytes() for each in parts))
    return name


def test_a_picture_that_changes_shape_keeps_its_proportions():
    tall = [np.pad(each[:, :120], [(40, 40), (0, 0), (0, 0)], mode="edge") for each in WALK]
    result = protect(joined("call.ts", write("a.ts", WALK), write("b.ts", tall)))
    frames = read(result.output)
    assert (len(frames), max(map(shown, frames)), result.output) == (20, 0, "call.protected.mp4")
    (person,) = Eyes().find([*read_video(Path("call.ts")).clip][10].pixels)
    assert person.box.height / person.box.width == pytest.approx(70 / 24, rel=0.15)


@pytest.mark.parametrize("name", ["drive.ts", "drive.m2t", "drive", "drive.jpg"])
def test_a_transport_stream_is_known_by_its_content(name):
    Path("in").mkdir()
    write("a.ts", WALK).rename(f"in/{name}")
    Path("in/code.ts").write_text("G" * 2000)
    report = helpers.protect("in", "out", use={"finder": "eyes"})
    assert ([each.output for each in report.results], [*report.skipped]) == (
        [f"out/{name}.mp4"],
        ["in/code.ts"],
    )


def with_box(data, path, box):
    """Puts a box at the end of the innermost of nested ones."""
    data, starts = bytearray(data), []
    for name in path:
        starts.append(data.index(name, starts[-1] if starts else 0) - 4)
    end = starts[-1] + int.from_bytes(data[starts[-1] : starts[-1] + 4])
    data[end:end] = box
    for start in starts:
        struct.pack_into(">I", data, start, int.from_bytes(data[start : start + 4]) + len(box))
    return bytes(data)


def clean_aperture(width, height, shift):
    return struct.pack(">I4s4IiIiI", 40, b"clap", width, 1, height, 1, shift, 1, 0, 1)


def cropped(name, frames):
    path = (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1")
    data = write(name, frames).read_bytes()
    Path(name).write_bytes(with_box(data, path, clean_aperture(140, 120, -30)))
    return name


def test_what_a_videos_crop_hides_is_not_published():
    frames = read(protect(cropped("in.mov", WALK)).output)
    assert frames[0].shape == (120, 140, 3)
    assert np.abs(frames[0][:, 100:].astype(int) - WALK[0][:, 100:140]).mean() < 4


def test_what_an_avifs_crop_hides_is_not_published():
    # The same size as the box for a crop, and marked as essential as that has to be.
    Image.fromarray(SCENE).save("plain.avif", icc_profile=b"x" * 28)
    data = Path("plain.avif").read_bytes()
    start = data.index(b"colrprof") - 4
    data = bytearray(data[:start] + clean_aperture(80, 120, -40) + data[start + 40 :])
    place, table = data.index(b"ipco") + 4, data.index(b"ipma") + 15
    for number in range(1, 9):
        if place == start:
            data[data.index(number, table)] |= 0x80
        place += int.from_bytes(data[place : place + 4]) if place <= start else 0
    Path("in.avif").write_bytes(data)
    (result,) = helpers.protect("in.avif", "out.png").results
    assert (helpers.read("out.png").shape, len(result.people)) == ((120, 80, 3), 1)


def test_the_audit_fails_a_file_that_hides_frames_or_a_margin():
    protect(write("whole.mp4", WALK), "covered.mp4")
    with av.open("covered.mp4") as source, av.open("trimmed.mp4", "w") as trimmed:
        stream = trimmed.add_stream_from_template(source.streams.video[0])
        for packet in (each for each in source.demux() if each.size):
            lead = 4 * packet.duration
            packet.pts, packet.dts, packet.stream = packet.pts - lead, packet.dts - lead, stream
            trimmed.mux(packet)
    write("rest.mp4", WALK[4:])
    write("narrow.mp4", [each[:, :140] for each in WALK])
    cropped("cropped.mov", read("covered.mp4"))
    for pair, words in (
        [("rest.mp4", "trimmed.mp4"), "trim"],
        [("narrow.mp4", "cropped.mov"), "crop"],
    ):
        (result,) = privkit.audit(*pair, use={**USE, "finder": "eyes"}).results
        assert (result.exit_code, says(result, f"a {words} hides")) == (3, True)


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".webm", ".avi", ".gif"])
def test_the_shape_of_pixels_is_kept_or_a_notice_says_that_it_went(suffix):
    result = protect(write("in.mp4", WALK, sample_aspect_ratio=Fraction(4, 3)), f"out{suffix}")
    shape = read_video(Path(result.output)).pixel_aspect or 1
    assert (abs(shape - 4 / 3) < 0.02) != says(result, "stretched")


@pytest.mark.parametrize("loop", [None, 0, 3])
def test_a_gif_repeats_as_often_as_it_did(loop):
    first, *others = map(Image.fromarray, WALK)
    looping = {} if loop is None else {"loop": loop}
    first.save("in.gif", save_all=True, append_images=others, duration=40, **looping)
    assert Image.open(protect("in.gif").output).info.get("loop") == loop
    assert says(protect("in.gif", "out.mp4"), "plays once") == (loop is not None)


def test_a_notice_says_when_a_panorama_or_a_stretch_is_lost():
    xmp = b'<x xmlns:GPano="g"><y GPano:ProjectionType="equirectangular"/></x>'
    Image.fromarray(SCENE).save("sphere.jpg", xmp=xmp, dpi=(100, 200))
    (result,) = helpers.protect("sphere.jpg").results
    assert (says(result, "output flat"), says(result, "stretched")) == (True, True)
    words = b"<GSpherical:Spherical>true</GSpherical:Spherical><GSpherical:Stitched>true"
    words += b"<GSpherical:StitchingSoftware><GSpherical:ProjectionType>equirectangular"
    box = struct.pack(">I4s", len(words) + 24, b"uuid")
    box += bytes.fromhex("ffcc8263f8554a938814587a02521fdd") + words
    data = with_box(write("flat.mp4", WALK).read_bytes(), (b"moov", b"trak"), box)
    Path("sphere.mp4").write_bytes(data)
    assert says(protect("sphere.mp4"), "output flat")


def test_the_default_track_wins_over_one_with_more_frames():
    with av.open("two.mp4", "w") as container:
        main, other = (container.add_stream("libx264", rate) for rate in (25, 50))
        main.disposition = av.stream.Disposition.default
        for stream, frames in ((main, WALK), (other, [each[:60, :100] for each in WALK * 2])):
            stream.height, stream.width = frames[0].shape[:2]
        for stream, frames in ((main, WALK), (other, [each[:60, :100] for each in WALK * 2])):
            for pixels in (*frames, None):
                picture = None if pixels is None else av.VideoFrame.from_ndarray(pixels.copy())
                container.mux(stream.encode(picture))
    assert read(protect("two.mp4").output)[0].shape == WALK[0].shape


def test_damage_at_the_start_of_an_mkv_is_refused():
    data = bytearray(write("in.mkv", WALK * 3).read_bytes())
    start = data.index(bytes.fromhex("1f43b675"))
    data[start + 8 : start + 48] = bytes(40)
    Path("in.mkv").write_bytes(data)
    assert says(protect("in.mkv"), "damaged")


def test_vorbis_is_converted_so_that_its_header_stays_behind():
    with av.open("in.mkv", "w") as container, av.open(write("silent.mkv", WALK)) as source:
        picture = container.add_stream_from_template(source.streams.video[0])
        voice = container.add_stream("vorbis", 48_000, {"strict": "experimental"}, layout="stereo")
        for packet in (each for each in source.demux() if each.size):
            packet.stream = picture
            container.mux(packet)
        samples = av.AudioFrame.from_ndarray(np.zeros((2, 24_000), np.float32), "fltp", "stereo")
        samples.rate, samples.pts = 48_000, 0
        container.mux([*voice.encode(samples), *voice.encode()])
    with av.open(protect("in.mkv", keep_audio=True).output) as saved:
        assert saved.streams.audio[0].codec_context.name == "aac"


def test_sound_that_changes_its_rate_is_kept_and_unknown_sound_is_refused():
    for name, rate in (("a.mpg", 48_000), ("b.mpg", 32_000)):
        with av.open(name, "w") as container:
            picture, voice = (
                container.add_stream("mpeg2video", 25),
                container.add_stream("mp2", rate),
            )
            picture.height, picture.width = WALK[0].shape[:2]
            for pixels in WALK:
                container.mux(picture.encode(av.VideoFrame.from_ndarray(pixels)))
            samples = av.AudioFrame.from_ndarray(np.zeros((1, rate), np.int16), "s16", "stereo")
            samples.rate, samples.pts = rate, 0
            container.mux([*picture.encode(), *voice.encode(samples), *voice.encode()])
    result = protect(joined("both.mpg", "a.mpg", "b.mpg"), keep_audio=True)
    assert read_video(Path(result.output)).has_sound
    data = write("odd.mkv", WALK, sound="flac").read_bytes()
    Path("odd.mkv").write_bytes(data.replace(b"A_FLAC", b"A_NONE"))
    assert says(protect("odd.mkv", keep_audio=True), "Leave out --keep-audio")
    assert protect("odd.mkv").exit_code == 0


def test_rare_colours_are_refused_plainly_and_a_wrong_tag_is_dropped():
    assert says(protect(write("ycgco.mp4", WALK, colorspace=8)), "Convert it to BT.709")
    with av.open("zero.mkv", "w") as container:
        stream = container.add_stream("libx264", 25)
        stream.height, stream.width, stream.codec_context.colorspace = 120, 200, 0
        frames = [*(av.VideoFrame.from_ndarray(each) for each in WALK), None]
        container.mux([packet for frame in frames for packet in stream.encode(frame)])
    assert protect("zero.mkv", "out.webm").exit_code == 0


def test_deep_avif_gets_a_notice():
    with av.open("deep.avif", "w") as container:
        stream = container.add_stream("libsvtav1", 1)
        stream.height, stream.width, stream.pix_fmt = *SCENE.shape[:2], "yuv420p10le"
        container.mux([*stream.encode(av.VideoFrame.from_ndarray(SCENE)), *stream.encode()])
    Image.fromarray(SCENE).save("plain.avif")
    results = helpers.protect(["deep.avif", "plain.avif"], "out", allow_empty=True).results
    assert [says(each, "Reduced to 8 bits") for each in results] == [True, False]


@pytest.mark.parametrize("compression", [None, "zlib"])
def test_16_bit_colours_in_separate_planes_are_read(compression):
    deep = SCENE.astype(np.uint16) * 256 + 77
    options = {"photometric": "rgb", "compression": compression}
    tifffile.imwrite("in.tif", np.moveaxis(deep, 2, 0), planarconfig="separate", **options)
    (result,) = helpers.protect("in.tif", "out.tif").results
    assert len(result.people) == 2
    assert np.array_equal(tifffile.imread("out.tif")[:, 65:75], deep[:, 65:75])


def test_pages_are_planned_protected_and_audited_whatever_their_suffix():
    with tifffile.TiffWriter("scan.jpg") as writer:
        for page in (SCENE, draw_people(TWO_PEOPLE[:1])):
            writer.write(page, photometric="rgb")
    privkit.find_people("scan.jpg", plan="plan.json", preview="who.png", use=USE)
    plan = privkit.Plan.load("plan.json")
    plan.inputs[0].further_pages[0].people[0].choice = "keep"
    (result,) = helpers.protect("scan.jpg", plan=plan).results
    assert (result.output, Path("who.page-2.png").exists()) == ("scan.protected.tif", True)
    pages = (page.asarray() for page in tifffile.TiffFile(result.output).pages)
    assert [len(FakeModel().find(page)) for page in pages] == [0, 1]
    for planned, codes in ((plan, [0, 0]), (None, [0, 3])):
        report = privkit.audit("scan.jpg", result.output, plan=planned, use=USE)
        assert [each.exit_code for each in report.results] == codes


def test_pillows_limit_is_left_as_the_host_program_set_it(photo, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 54_321)
    assert (helpers.protect(photo).exit_code, Image.MAX_IMAGE_PIXELS) == (0, 54_321)


@pytest.mark.parametrize("ink", [0, 255])
def test_what_the_alpha_channel_draws_is_seen(ink):
    drawing = np.asarray(Image.fromarray(SCENE).convert("L"))
    colour = np.full_like(SCENE, ink)
    seen = Backdrop.behind(colour, drawing).showing(colour, drawing)
    assert abs(np.corrcoef(seen[..., 0].ravel(), drawing.ravel())[0, 1]) > 0.99


def test_colours_under_transparency_are_still_seen():
    alpha = np.zeros(SCENE.shape[:2], np.uint8)
    alpha[:, :5] = 255
    assert len(FakeModel().find(Backdrop.behind(SCENE, alpha).showing(SCENE, alpha))) == 2


@given(st.binary(max_size=200))
def test_any_bytes_claim_some_number_of_frames(data):
    assert 0 <= claimed_frames(io.BytesIO(b"\0\0\0\0moov" + data)) < 2**32


@given(arrays(np.uint8, (2, 2, 37, 70, 3), elements=st.sampled_from([0, 1, 255])))
def test_the_spool_gives_back_every_pixel(frames):
    original = privkit.Clip.from_array(frames[0])
    spooled = spool(zip(original, frames[1], strict=True), original)
    assert np.array_equal([each.pixels for each in spooled], frames[1])


def test_a_temporary_folder_without_room_is_named(monkeypatch):
    write("in.mp4", WALK)
    monkeypatch.setenv("TMPDIR", "nowhere")
    assert says(protect("in.mp4"), "temporary folder nowhere")
