"""Whole commands on folders: what rides along, kills, scale, resuming, and workers."""

import argparse
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import faces, videos
from benchmarks.common import RESULTS, photos, print_table
from privkit import Report, Status

FOLDER = RESULTS / "folders"
_KILLS = 30
# exiftool's groups that describe the file's structure, its pixels or its colours.
_OFFSETS = ("StripOffsets", "StripByteCounts")
_PLAIN_GROUPS = ("SourceFile", "ExifTool", "System", "Composite", "JFIF", "ICC", "PNG-pHYs")
_PLAIN_WORDS = (
    *("FileType", "MIMEType", "ExifByteOrder", "Width", "Height", "Size", "Bit", "Color", "Chroma"),
    *("Encod", "YCbCr", "Compress", "Filter", "Interlace", "ProfileName", "Photometric", "Strip"),
    *("Sample", "Resolution", "Planar", "Flags", "Animation", "Duration", "Frame", "Alpha", "VP8"),
    *("GIFVersion", "Pixel", "Brand", "Version", "Handler", "Scale", "Track", "Media", "Matrix"),
    *("Preferred", "Preview", "Poster", "Selection", "CurrentTime", "Graphics", "Transfer", "AV1"),
    *("Range", "PrimaryItem", "SpatialExtent", "Rotation", "Stream", "VideoCodec", "Quality"),
    *("MaxDataRate", "NumColors", "Planes", "ImageLength", "SeqProfile", "SeqLevel", "SeqTier"),
)


def _command(*words: object) -> list[str]:
    return [sys.executable, "-m", "privkit", *map(str, words), "--quiet"]


def _digests(folder: Path) -> dict[str, str]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(p.relative_to(folder)): hashlib.sha256(p.read_bytes()).hexdigest() for p in files}


def _emptied(name: str) -> Path:
    shutil.rmtree(FOLDER / name, ignore_errors=True)
    return FOLDER / name


def _album(count: int, sources: list[Path]) -> Path:
    """The photos over and over, at most 640 pixels across, a hundred to a folder."""
    folder = _emptied(f"album-{count}")
    for number, source in zip(range(count), cycle(sources)):
        (folder / str(number // 100)).mkdir(parents=True, exist_ok=True)
        image = Image.open(source).convert("RGB")
        image.thumbnail((640, 640))
        image.save(folder / str(number // 100) / f"{number}.jpg", quality=90)
    return folder


def riding_along(path: Path) -> list[str]:
    """Any tag that is not plainly structural, embedded data, a date, or a second stream."""
    listing = subprocess.check_output(["exiftool", "-json", "-G1", "-a", "-ee", "-n", path])
    found = [
        tag
        for tag, value in json.loads(listing)[0].items()
        if not tag.startswith(_PLAIN_GROUPS)
        and not tag.endswith(_OFFSETS)
        and not str(value).startswith("0000:00:00")
        and (
            "Date" in tag or "Binary data" in str(value) or not any(w in tag for w in _PLAIN_WORDS)
        )
    ]
    # FFmpeg cannot open an animated WebP, and then lists nothing.
    probe = ["ffprobe", "-v", "quiet", "-show_streams", "-of", "json", os.fspath(path)]
    streams = json.loads(subprocess.run(probe, capture_output=True).stdout).get("streams", [])
    return found + [f"{each['codec_type']} stream" for each in streams[1:]]


def metadata() -> None:
    data, output = videos.clip("vtest-10s.avi").parents[1], _emptied("clean")
    inputs, report = (data / "formats", data / "video"), FOLDER / "clean.json"
    flags = ("--allow-empty", "--jobs=2", "--report", report)
    subprocess.run(_command("face", "redact", *inputs, "-o", output, *flags))
    results = Report.load(report).results
    before = sum(bool(riding_along(Path(each.input or ""))) for each in results)
    left = {each.output: riding_along(Path(each.output)) for each in results if each.output}
    print(
        f"{len(left)} of {len(results)} published. With something besides pixels: {before} inputs,"
    )
    print(f"{sum(map(bool, left.values()))} outputs.", {k: v for k, v in left.items() if v})


def kills() -> None:
    """A seeded run that nobody disturbed says what every checked output must be."""
    album, rng = _album(24, sorted(faces.folder("wider").glob("*.jpg"))), np.random.default_rng(0)
    shutil.copy(videos.clip("grid-brbk7n.mpg"), album)
    (album / "empty.jpg").touch()
    inputs, temporary = _digests(album), _emptied("temporary").absolute()
    temporary.mkdir()
    environment = os.environ | {"OMP_NUM_THREADS": "1", "TMPDIR": str(temporary)}

    def start(output: Path, style: str, jobs: int) -> subprocess.Popen[bytes]:
        flags = ("--seed=0", f"--style={style}", f"--jobs={jobs}")
        command = _command("face", "redact", album, "-o", output, *flags)
        return subprocess.Popen(
            command, env=environment, stderr=subprocess.DEVNULL, start_new_session=True
        )

    right, seconds = {}, {}
    for style, jobs in (("solid", 1), ("blur", 2)):
        began = time.perf_counter()
        start(_emptied(style), style, jobs).wait()
        right[style], seconds[style] = _digests(FOLDER / style), time.perf_counter() - began
    output, wrong, lost, stray, midway = _emptied("killed"), 0, 0, 0, 0
    # The style changes each time, so every run finds outdated outputs in its way.
    styles = cycle((("solid", 1), ("blur", 2)))
    while midway < _KILLS:
        style, jobs = next(styles)
        process = start(output, style, jobs)
        time.sleep(rng.uniform(0, 0.95 * seconds[style]))
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        midway += process.wait() == -signal.SIGKILL
        named = {item for item in _digests(output).items() if not item[0].endswith(".partial")}
        wrong += min(len(named - each.items()) for each in right.values())
        start(output, style, jobs).wait()
        lost += len(right[style].items() - _digests(output).items())
        stray += len(_digests(output).keys() - right[style].keys())
    changed = len(inputs.items() ^ _digests(album).items())
    print(f"{midway} kills broke off a run with {len(right['blur'])} outputs.")
    print(f"Partial, unchecked or mixed after a kill: {wrong}. Lost after the resume: {lost}.")
    print(f"Other files left: {stray + len(_digests(temporary))}. Inputs changed: {changed}.")


def losses() -> None:
    """Each output must still exist after a broken run: in its place, or among the earlier ones."""
    album, rng = _album(8, sorted(faces.folder("wider").glob("*.jpg"))), np.random.default_rng(0)
    output, earlier = _emptied("losses"), _emptied("losses.earlier")
    # A shell's background job ignores Ctrl-C, and its children would too.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def start(*flags: str) -> subprocess.Popen[bytes]:
        command = _command("face", "redact", album, "-o", output, "--offline", *flags)
        return subprocess.Popen(command, stderr=subprocess.DEVNULL)

    began = time.perf_counter()
    start().wait()
    seconds, names = time.perf_counter() - began, _digests(output).keys()
    styles, rows = cycle(("--style=blur", "--style=pixelate", "--style=solid")), []
    for way, sign in {"Failed": None, "Stopped": signal.SIGINT, "Killed": signal.SIGKILL}.items():
        broken = lost = 0
        while broken < _KILLS:
            # The failing run asks for a model whose licence is not accepted.
            process = start(next(styles), *([] if sign else ["--use=face-finder=scrfd"]))
            if sign:
                time.sleep(rng.uniform(0, seconds))
                process.send_signal(sign)
            broken += process.wait() != 0
            lost += len(names - _digests(output).keys() - _digests(earlier).keys())
        rows.append([way, str(broken), str(lost)])
    print_table([["Runs", "Count", "Outputs lost"], *rows])


def scale() -> None:
    sources, rows = sorted(faces.folder("wider").glob("*.jpg"))[:50], []
    for count in (100, 1000):
        album, report = _album(count, sources), FOLDER / f"scale-{count}.json"
        command = _command("face", "redact", album, "-o", _emptied("scale"), "--report", report)
        first = videos.timed(*command)
        published = sum(each.status == Status.PUBLISHED for each in Report.load(report).results)
        again = [videos.timed(*command[:-1])["seconds"] for _ in range(3)]
        figures = (first["seconds"], first["megabytes"], *again)
        rows.append([str(count), str(published), *(f"{each:.1f}" for each in figures)])
    print_table([["Files", "Published", "Seconds", "MB", "Resume", "Again", "Again"], *rows])


def workers() -> None:
    cases = {
        "face redact": _album(300, sorted(faces.folder("wider").glob("*.jpg"))),
        "body redact --set=redact.shape=box": _album(40, photos("pennfudan")),
    }
    rows = [["Command", "One process", "Two", "Ratio", "Same files"]]
    for words, album in cases.items():
        one, two = (
            videos.timed(
                *("env", f"OMP_NUM_THREADS={jobs}", f"OPENCV_FOR_THREADS_NUM={jobs}"),
                *_command(*words.split(), album, "-o", _emptied(f"jobs-{jobs}"), f"--jobs={jobs}"),
            )["seconds"]
            for jobs in (1, 2)
        )
        is_same = _digests(FOLDER / "jobs-1") == _digests(FOLDER / "jobs-2")
        rows.append([words, f"{one:.0f} s", f"{two:.0f} s", f"{one / two:.2f}", str(is_same)])
    print_table(rows)


def main() -> None:
    parts: dict[str, Callable[[], None]] = {
        f.__name__: f for f in (metadata, kills, losses, scale, workers)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()


if __name__ == "__main__":
    main()
