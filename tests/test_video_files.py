import json
import tracemalloc
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

import privkit
from privkit._media.videos.formats import VIDEO_WRITTEN
from privkit._media.videos.read_video import _ticks, read_video
from privkit._media.videos.write_video import VideoMedium
from privkit.testing import installed
from tests import helpers
from tests.helpers import files
from tests.videos import protect, read, scene, shown, times, write

WALK = [scene({1: 10 + 4 * i}) for i in range(20)]
pytestmark = pytest.mark.usefixtures("eyes")


def streams(path):
    with av.open(str(path)) as container:
        return sorted(stream.type for stream in container.streams)


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv", "webm", "avi", "gif"])
def test_each_format_is_written_and_read(suffix):
    result = protect(write("in.mp4", WALK), f"out.{suffix}")
    assert result.status == "published"
    assert [shown(pixels) for pixels in read(result.output)] == [0] * 20
    assert read_video(Path(result.output)).clip.times == pytest.approx(times("in.mp4"))
    assert b"At home" not in Path(result.output).read_bytes()


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "webm", "gif"])
def test_a_variable_rate_is_kept(suffix):
    ticks = np.cumsum([0, *np.random.default_rng(0).integers(2, 20, 19) * 10]).tolist()
    protect(write("in.mkv", WALK, ticks=ticks), f"out.{suffix}")
    assert times(f"out.{suffix}") == pytest.approx(np.divide(ticks, 1000))


def test_ntsc_timing_an_odd_size_and_colour_tags_are_kept():
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": 18, "color_range": 2}
    odd = [pixels[:119, :199].copy() for pixels in WALK]
    write("in.mp4", odd, rate=Fraction(30000, 1001), sample_aspect_ratio=Fraction(4, 3), **tags)
    output = protect("in.mp4").output
    assert (output, times(output)) == ("in.protected.mp4", times("in.mp4"))
    with av.open(output) as container:
        context = container.streams.video[0].codec_context
        assert {name: getattr(context, name) for name in tags} == tags
        assert (context.width, context.height, context.sample_aspect_ratio) == (
            199,
            119,
            Fraction(4, 3),
        )
    untouched = [read(path)[0][:, 100:].mean((0, 1)) for path in ("in.mp4", output)]
    assert untouched[1] == pytest.approx(untouched[0], abs=1)


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize("mirrored", [False, True])
def test_rotation_is_applied(turns, mirrored):
    stored = np.rot90(WALK[0][:, ::-1] if mirrored else WALK[0], -turns).copy()
    write("in.mp4", [stored] * 2, turn=(90 * turns, mirrored))
    protect("in.mp4", "out.mp4", others="keep")
    assert np.abs(read("out.mp4")[0].astype(int) - WALK[0]).mean() < 4


def test_sound_is_dropped_with_a_notice():
    result = protect(write("in.mp4", WALK, sound="aac"))
    assert streams(result.output) == ["video"]
    assert any("--keep-audio" in notice for notice in result.notices)


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv", "webm", "avi"])
def test_sound_is_kept_when_asked_for_and_stays_in_step(cli, suffix):
    write("in.mp4", WALK, sound="aac")
    run = cli("body", "redact", "in.mp4", "-o", f"out.{suffix}", "--keep-audio")
    assert (run.exit_code, streams(f"out.{suffix}")) == (0, ["audio", "video"])
    assert "Voices identify people" in run.stderr
    with av.open(f"out.{suffix}") as container:
        last = [*container.decode(audio=0)][-1]
    end = last.time + last.samples / last.rate - times(f"out.{suffix}")[0]
    assert end == pytest.approx(1, abs=0.05)


def test_an_animated_gif_is_a_video_and_a_still_one_a_photo():
    first, *rest = map(Image.fromarray, WALK[:4])
    first.save("moving.gif", save_all=True, append_images=rest, duration=[50, 100, 30, 200])
    first.save("still.gif")
    outputs = [protect(name).output for name in ("moving.gif", "still.gif")]
    assert outputs == ["moving.protected.gif", "still.protected.png"]
    assert times(outputs[0]) == pytest.approx([0, 0.05, 0.15, 0.18])


def test_a_folder_gives_its_videos_to_choices_that_take_them(photo):
    Path("album").mkdir()
    photo.rename("album/a.png")
    write("album/B.MOV", WALK)
    assert [r.output for r in helpers.protect("album", "all").results] == ["all/B.MOV", "all/a.png"]
    assert list(helpers.protect("album", "stills", kind="photo").skipped) == ["album/B.MOV"]
    with installed(helpers.painter("still", 5, kinds={privkit.Kind.PHOTO})):
        report = helpers.protect("album", "photos", others="still")
    assert (report.exit_code, list(report.skipped)) == (0, ["album/B.MOV"])


def longer_video(name):
    options = {"movflags": "+faststart"} if name.endswith("mp4") else {}
    if name.endswith("gif"):
        protect(write("source.mp4", WALK * 3), name, others="keep")
    else:
        write(name, WALK * 3, options=options)
    return Path(name).read_bytes()


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "webm", "avi", "gif"])
def test_a_truncated_video_names_the_time_and_publishes_nothing(cli, suffix):
    data = longer_video(f"whole.{suffix}")
    Path(f"bad.{suffix}").write_bytes(data[: len(data) * 3 // 4])
    before = files()
    run = cli("body", "redact", f"bad.{suffix}", "--quiet")
    assert (run.exit_code, files()) == (1, before)
    assert "truncated or damaged: it breaks at 0:01." in run.stderr


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
def test_damage_in_the_middle_is_reported(suffix):
    data = longer_video(f"bad.{suffix}")
    middle, lost = len(data) * 3 // 4, len(data) // 10
    Path(f"bad.{suffix}").write_bytes(data[:middle] + bytes(lost) + data[middle + lost :])
    result = protect(f"bad.{suffix}")
    assert (result.status, result.output) == ("failed", None)
    assert "it breaks at 0:01." in result.verdict


@pytest.mark.parametrize(
    ("make", "code", "message"),
    [
        (lambda path: None, 1, "No such file"),
        (Path.touch, 1, "empty"),
        (lambda path: path.write_text("a shopping list"), 1, "not a video"),
        (lambda path: path.write_text("ffconcat version 1.0\nfile good.mp4\n"), 1, "not a video"),
        (lambda path: path.write_bytes(Path("good.mp4").read_bytes()[:3000]), 1, "0:00.00"),
        (lambda path: write(path, [], sound="aac"), 1, "only sound"),
        (lambda path: write(path, [scene({})] * 5), 4, "If the video really shows nobody"),
    ],
)
def test_bad_input_gets_its_own_message(cli, make, code, message):
    write("good.mp4", WALK)
    make(Path("bad.mp4"))
    before = files()
    run = cli("body", "redact", "bad.mp4", "--quiet")
    assert (run.exit_code, files()) == (code, before)
    assert message in run.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [(["-o", "out.png"], "use one of .mp4"), (["--look-every", "0"], "from 1")],
)
def test_wrong_usage_is_refused(cli, words, message):
    run = cli("body", "redact", write("in.mp4", WALK), *words)
    assert run.exit_code == 2
    assert message in run.stderr


def test_two_videos_can_be_audited(cli):
    protect(write("in.mp4", WALK), "out.mp4")
    write("lapse.mp4", [*read("out.mp4")[:7], WALK[7], *read("out.mp4")[8:]])
    write("short.mp4", WALK[:5])
    good, lapse, short = (cli("audit", "in.mp4", f"{n}.mp4") for n in ("out", "lapse", "short"))
    assert (good.exit_code, lapse.exit_code, short.exit_code) == (0, 3, 1)
    assert "at 0:00.28." in lapse.stderr
    assert "20 frames of 200x120, and the other 5 frames" in short.stderr


def test_an_audit_sees_someone_left_bare_as_they_enter(cli):
    entering = [scene({1: -30 + 5 * i}) for i in range(27)]
    covered = read(protect(write("in.mp4", entering)).output)
    write("lapse.mp4", [*covered[:8], *entering[8:13], *covered[13:]])
    assert [
        cli("audit", "in.mp4", name).exit_code for name in ("in.protected.mp4", "lapse.mp4")
    ] == [0, 3]


@pytest.mark.parametrize("style", ["blur", "pixelate"])
def test_weak_styles_are_published(style):
    assert (
        protect(write("in.mp4", WALK), options={"redact": {"style": style}}).status == "published"
    )


def test_two_joined_files_play_one_after_the_other():
    assert _ticks([(tick, 1) for tick in [*range(30), 0, 2, 1, 3]], 1) == list(range(35))


def test_sound_that_was_trimmed_off_does_not_come_back():
    with (
        av.open(str(write("whole.mp4", WALK, sound="aac"))) as whole,
        av.open("in.mp4", "w") as cut,
    ):
        copies = {each: cut.add_stream_from_template(each) for each in whole.streams}
        for packet in (each for each in whole.demux() if each.size):
            if packet.stream.type == "audio":
                packet.pts = packet.dts = packet.pts - 24_000
            packet.stream = copies[packet.stream]
            cut.mux(packet)
    protect("in.mp4", "out.mkv", keep_audio=True)
    with av.open("out.mkv") as container:
        assert sum(frame.samples for frame in container.decode(audio=0)) < 27_000


def test_a_seed_repeats_the_file_and_the_report_gives_times():
    write("in.mp4", WALK)
    for name in ("a", "b"):
        protect("in.mp4", f"{name}.mp4", seed=1, report=f"{name}.json")
    assert Path("a.mp4").read_bytes() == Path("b.mp4").read_bytes()
    assert json.loads(Path("a.json").read_text())["results"][0]["people"][0]["seconds"] == [0, 0.76]


def test_memory_does_not_hold_the_frames():
    def peak(length):
        frames = [scene({1: 90 + i % 2}, size=(480, 360)) for i in range(2)] * (length // 2)
        source = write(f"{length}.mp4", frames)
        tracemalloc.start()
        protect(source, options={"redact": {"shape": "mask"}})
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(2)
    assert peak(140) < 1.15 * peak(70)


def test_real_videos_come_out_upright_with_one_stream_and_their_tags(data):
    sizes = {
        "iphone-rotated-hdr-gps.mp4": (1080, 1920),
        "face-sound-gps.mp4": (1080, 720),
        "grid-brbk7n.mpg": (360, 288),
        "Megamind.avi": (720, 528),
        "phone-rotated-face.mp4": (1080, 1440),
    }
    for name, size in sizes.items():
        source = read_video(data / "video" / name)
        medium = VideoMedium(source, VIDEO_WRITTEN[".mp4"], lambda *_: None, keep_audio=False)
        Path("out.mp4").write_bytes(medium.save(source.clip, source.clip).data.reader().read())
        saved = read_video(Path("out.mp4"))
        assert (streams("out.mp4"), saved.metadata, saved.clip.box[2:]) == (["video"], (), size)
        assert saved.clip.times == pytest.approx(source.clip.times, abs=1e-4)
        assert (saved.colour.transfer, saved.colour.is_deep) == (
            source.colour.transfer,
            source.colour.is_deep,
        )
