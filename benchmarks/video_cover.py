"""How well `body redact` covers a walker from a moving camera, and `gait extract` finds one."""

import io
import sys
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

import privkit
from benchmarks import videos
from benchmarks.common import Record, print_table, recorded, share


def davis(path: Path, folder: Path) -> Record:
    output = folder / path.name
    record: Record = videos.privkit_command(
        "body", "redact", path, videos.MARKED, "--set=redact.rim=false", output=output
    )
    record |= {"person": [], "background": []}
    with zipfile.ZipFile(path.with_suffix(".masks.zip")) as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".png"))
        for name, pixels in zip(names, videos.frames_of(output), strict=True):
            person = np.asarray(Image.open(io.BytesIO(archive.read(name)))) > 0
            covered = videos.is_near(pixels, videos.MARKER)
            record["person"].append(covered[person].mean())
            record["background"].append(covered[~person].mean())
    return record


def kth(path: Path, folder: Path) -> Record:
    """A crossing is a run of frames in which the walker stands out from the empty field."""
    frames = np.array([pixels[..., 1] for pixels in videos.frames_of(path)], float)
    is_there = (np.abs(frames - np.median(frames, axis=0)) > 40).sum(axis=(1, 2)) > 150
    starts = np.flatnonzero(np.diff(is_there, prepend=0, append=0)).reshape(-1, 2)
    output = folder / path.stem
    videos.timed(sys.executable, "-m", "privkit", "gait", "extract", path, "-o", output, "--force")
    lengths = [len(privkit.read_sequence(each)) for each in sorted(output.rglob("*.pkl"))]
    return {"crossings": np.diff(starts).ravel().tolist(), "sequences": lengths}


def main() -> None:
    rows = [["Clip", "Frames with 95%", "Worst frame", "Background", "Exit"]]
    for name in ("davis-lucia.mp4", "davis-tennis.mp4"):
        record = recorded("video/davis", videos.clip(name), davis)
        person = np.array(record["person"])
        good, background = share((person >= 0.95).sum(), len(person)), np.mean(record["background"])
        rows.append([name, good, f"{person.min():.1%}", f"{background:.1%}", str(record["exit"])])
    print_table(rows)

    rows = [["Clip", "Frames in each crossing", "Frames in each sequence"]]
    for path in sorted(videos.clip("kth").glob("*.mp4")):
        record = recorded("video/kth", path, kth)
        rows.append([path.name, str(record["crossings"]), str(record["sequences"])])
    print_table(rows)


if __name__ == "__main__":
    main()
