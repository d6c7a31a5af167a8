"""Inputs past a limit are refused from their header, in a process that has little memory."""

import json
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import av
import numpy as np
import pytest
import tifffile
from PIL import Image

import privkit
from privkit._media import limits
from privkit._media.photos.read_photo import pages_in
from privkit._media.sequences.array_pickle import dump_array
from tests import videos, walks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="measures memory as Linux does")

MOST_MEGABYTES = 250
# The peak since exec. getrusage would give that of the process which started it.
PROGRAM = """
import json, re, sys, privkit
kind = privkit.Kind.SILHOUETTES if sys.argv[1] == "walks" else None
report = privkit.protect(sys.argv[1], "out", kind=kind, others="gait" if kind else "redact")
peak = int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]) / 1024
print(json.dumps([peak, {each.input: each.verdict for each in report.results}]))
"""


def claiming(path, width, height, **options):
    """A small picture whose header gives another size."""
    Image.new("RGB", (77, 55)).save(path, **options)
    data = Path(path).read_bytes()
    if path.endswith(".png"):
        header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
        data = data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]
    else:
        data = data.replace(struct.pack(">HH", 55, 77), struct.pack(">HH", height, width))
    Path(path).write_bytes(data)


def huge_video(path):
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 25, {"preset": "ultrafast"})
        stream.width, stream.height = 12000, 9000
        frame = av.VideoFrame.from_ndarray(np.zeros((13500, 12000), np.uint8), "yuv420p")
        container.mux([*stream.encode(frame), *stream.encode()])


def verdicts(folder):
    done = subprocess.run([sys.executable, "-c", PROGRAM, folder], capture_output=True, check=True)
    peak, said = json.loads(done.stdout)
    assert peak < MOST_MEGABYTES
    assert not Path("out").exists()
    return {Path(name).name: verdict for name, verdict in said.items()}


def test_pictures_and_videos():
    Path("big").mkdir()
    claiming("big/a.png", 16000, 16000)
    claiming("big/b.png", 10**6, 10**6)
    claiming("big/c.jpg", 60000, 60000)
    with tifffile.TiffWriter("big/d.tif") as writer:
        writer.write(np.zeros((8, 8), np.uint8))
        writer.write(shape=(16000, 16000), dtype=np.uint8)
    tifffile.imwrite("big/e.tif", np.zeros((1001, 8, 8), np.uint8))
    frames = [Image.new("1", (3000, 3000), number % 2) for number in range(28)]
    frames[0].save("big/f.png", save_all=True, append_images=frames[1:])
    huge_video("big/g.mp4")
    huge_video("big/h.mts")
    said = verdicts("big")
    expected = ["250 megapixels"] * 4 + ["1,000 pages", "frames together"] + ["36 megapixels"] * 2
    for verdict, words in zip(said.values(), expected, strict=True):
        assert words in verdict


def test_sequences():
    Path("walks/e").mkdir(parents=True)
    for name, shape in {"a": (100_001, 8, 8), "b": (1, 7000, 7000), "c": (999, 2000, 2000)}.items():
        with Path(f"walks/{name}.npy").open("wb") as file:
            header = {"descr": "|u1", "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(file, header)
    Path("walks/d.pkl").write_bytes(dump_array(np.zeros((100_001, 8, 8), bool))[:200])
    claiming("walks/e/1.png", 7000, 7000)
    with Path("walks/f.pkl").open("wb") as file:
        file.truncate(2 * 10**9 + 1)
    # Stores None at a far place in the unpickler's memo, which is an array.
    Path("walks/g.pkl").write_bytes(b"\x80\x02Nr\x00\x00\x00\x10.")
    said = verdicts("walks")
    expected = ["100,000 frames", "36 mega", "2 GB", "100,000 frames", "36 mega", "2 GB", "else"]
    for verdict, words in zip(said.values(), expected, strict=True):
        assert words in verdict


def test_a_folder_of_too_many_frames(monkeypatch):
    monkeypatch.setattr(limits, "MOST_SILHOUETTES", 2)
    with pytest.raises(Exception, match="limit of 2 frames"):
        walks.bodies(walks.save_frames("walk", walks.walk(frames=3)))


def test_the_header_of_a_200_megapixel_photo_is_taken():
    claiming("phone.jpg", 16320, 12240)
    with Path("phone.jpg").open("rb") as file:
        assert pages_in(file) == [0]


def test_small_files_that_claim_much():
    Path("small").mkdir()
    Image.new("1", (2_000_000, 1)).save("small/a.png")
    video = bytearray(videos.write("small/b.mp4", [videos.scene({})] * 2).read_bytes())
    for box, offset in ((b"stts", 12), (b"stsz", 8), (b"stsz", 12), (b"stsc", 16)):
        struct.pack_into(">I", video, video.index(box) + offset, 50_000_000)
    Path("small/b.mp4").write_bytes(video)
    said = verdicts("small")
    assert ("100,000 pixels" in said["a.png"], "3,000,000 frames" in said["b.mp4"]) == (True, True)
    Path("header.npy").write_bytes(b"\x93NUMPY\x02\x00\xff\xff\xff\xff" + b"{" * 1000)
    with pytest.raises(privkit.PrivkitError, match="header is far too long"):
        privkit.read_sequence("header.npy")


def test_a_plan_is_refused_at_its_first_fault():
    Path("p.json").write_text(
        '{"format":"privkit-plan","version":1,"inputs":[' + "{}," * 999 + "{}]}"
    )
    with pytest.raises(privkit.UsageError) as refusal:
        privkit.Plan.load("p.json")
    assert refusal.value.__cause__.error_count() < 10
