"""How well and how quickly `privkit body redact` covers people in videos."""

import argparse
import io
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

import privkit
from benchmarks import videos
from benchmarks.common import Record, print_table, recorded, share

_COLOUR = "--set=redact.colour=#{:02x}{:02x}{:02x}".format(*videos.MARKER)
_COVERED_FROM = 0.9
_SURE = 0.7


def davis(path: Path, folder: Path) -> Record:
    output = folder / path.name
    record: Record = videos.privkit_command("body", "redact", path, _COLOUR, output=output)
    record |= {"person": [], "background": []}
    with zipfile.ZipFile(path.with_suffix(".masks.zip")) as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".png"))
        for name, pixels in zip(names, videos.frames_of(output), strict=True):
            person = np.asarray(Image.open(io.BytesIO(archive.read(name)))) > 0
            covered = videos.is_near(pixels, videos.MARKER)
            record["person"].append(covered[person].mean())
            record["background"].append(covered[~person].mean())
    return record


def every_frame(path: Path, folder: Path) -> Record:
    """The photos' full search on each frame of the original."""
    finder = privkit.load_backends().get(privkit.PERSON_FINDER)
    found = (finder.find(pixels) for pixels in videos.frames_of(path))
    return {"finds": [[(*each.box, each.score) for each in finds] for finds in found]}


def vtest(path: Path, folder: Path) -> Record:
    output = folder / "vtest.mp4"
    record: Record = videos.privkit_command("body", "redact", path, _COLOUR, output=output)
    record["finds"] = []
    reference = recorded("video/every-frame", path, every_frame)["finds"]
    for finds, pixels in zip(reference, videos.frames_of(output), strict=True):
        covered = videos.is_near(pixels, videos.MARKER)
        record["finds"] += [
            (covered[privkit.Box(*box).slices].mean(), score) for *box, score in finds
        ]
    return record


def vtest_slowly(path: Path, folder: Path) -> Record:
    flags = ("--look-every=1", "--no-audit")
    return videos.privkit_command("body", "redact", path, *flags, output=folder / "vtest.mp4")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slow", action="store_true", help="also time a search of every frame")
    is_slow = parser.parse_args().slow
    rows = [["Clip", "Frames with 95%", "Worst frame", "Background", "Exit", "Seconds"]]
    for name in ("davis-lucia.mp4", "davis-tennis.mp4"):
        record = recorded("video/davis", videos.clip(name), davis)
        person = np.array(record["person"])
        good, background = share((person >= 0.95).sum(), len(person)), np.mean(record["background"])
        ending = f"{record['exit']}", f"{record['seconds']:.0f}"
        rows.append([name, good, f"{person.min():.1%}", f"{background:.1%}", *ending])
    print_table(rows)

    path = videos.clip("vtest-10s.avi")
    record = recorded("video/vtest", path, vtest)
    covered, scores = np.transpose(record["finds"])
    for name, chosen in (("all finds", scores > 0), ("sure finds", scores >= _SURE)):
        left = (covered[chosen] < _COVERED_FROM).sum()
        print(f"vtest, {name} left uncovered: {share(left, chosen.sum())}")
    print(f"vtest: {record['seconds']:.1f} s, exit {record['exit']}")
    if is_slow:
        seconds = recorded("video/vtest-slowly", path, vtest_slowly)["seconds"]
        print(f"vtest with every frame searched, and no audit: {seconds:.1f} s")


if __name__ == "__main__":
    main()
