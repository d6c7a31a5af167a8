"""Draws the README's picture, docs/showcase.jpg, from real runs of its two commands.

The walk is synthetic, and the photo is NASA's. It takes a few minutes, and downloads the models.
"""

import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

import privkit

ROOT = Path(__file__).parents[1]
WALK, PHOTO = ROOT / "examples/walk", ROOT / "privkit/sample.jpg"
POSE = 20
HEIGHT, POSE_WIDTH, GAP, BETWEEN, BAND = 400, 250, 8, 48, 48
INK, QUIET, YELLOW = "#1b2330", "#596475", "#ffd200"
# Background, removed, added and unchanged.
DIFFERENCE = np.array([(0, 0, 0), (235, 70, 60), (70, 140, 255), (90, 90, 90)], np.uint8)

Panels = dict[str, Image.Image]


def published(report: privkit.Report) -> privkit.Result:
    (result,) = report.results
    if result.exit_code:
        raise SystemExit(result.verdict)
    return result


def pose_of(walk: Path) -> NDArray[np.uint8]:
    return (list(privkit.read_sequence(walk))[POSE].pixels[..., 0] > 127).astype(np.uint8)


def walk_panels(output: Path) -> Panels:
    published(privkit.protect(WALK, output, kind=privkit.Kind.SILHOUETTES, others="gait", seed=0))
    before, after = pose_of(WALK), pose_of(output)
    rows, columns = (before | after).nonzero()
    reach = 0.55 * np.ptp(rows)
    x, y, across = columns.mean(), (rows.min() + rows.max()) / 2, reach * POSE_WIDTH / HEIGHT
    pictures = {
        "Source": before * 255,
        "Protected": after * 255,
        "Red removed, blue added": DIFFERENCE[before + 2 * after],
    }
    return {
        caption: Image.fromarray(pixels)
        .crop((x - across, y - reach, x + across, y + reach))
        .resize((POSE_WIDTH, HEIGHT), Image.Resampling.NEAREST)
        for caption, pixels in pictures.items()
    }


def photo_panels(output: Path) -> Panels:
    published(privkit.protect(PHOTO, output, others="cloak", seed=0))
    detector, panels = privkit.load_backends().get(privkit.DETECTOR), {}
    for name, path in (("Source", PHOTO), ("Cloaked", output)):
        picture = Image.open(path).convert("RGB")
        finds = detector.detect(np.asarray(picture), detector.threshold)
        best = max(finds, key=lambda find: find.score, default=None)
        if best:
            ImageDraw.Draw(picture).rectangle(best.box, outline=YELLOW, width=5)
        seen = f"a person, at {best.score:.2f}" if best else "nobody"
        panels[f"{name}: DETR finds {seen}"] = picture.resize((HEIGHT, HEIGHT))
    return panels


def lay_out(groups: dict[str, Panels]) -> Image.Image:
    widths = [sum(panel.width + GAP for panel in each.values()) for each in groups.values()]
    sheet = Image.new("RGB", (sum(widths) + BETWEEN + 3 * GAP, HEIGHT + 2 * BAND), "white")
    draw, left = ImageDraw.Draw(sheet), 2 * GAP
    for title, panels in groups.items():
        draw.text((left, BAND / 2), title, INK, ImageFont.load_default(28), "lm")
        for caption, panel in panels.items():
            sheet.paste(panel, (left, BAND))
            below = left + panel.width / 2, HEIGHT + 1.5 * BAND
            draw.text(below, caption, QUIET, ImageFont.load_default(21), "mm")
            left += panel.width + GAP
        left += BETWEEN
    return sheet


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        groups = {
            "privkit gait protect": walk_panels(Path(folder, "walk")),
            "privkit body remove --mode adversarial": photo_panels(Path(folder, "cloaked.jpg")),
        }
    lay_out(groups).save(ROOT / "docs/showcase.jpg", quality=80, subsampling=0, optimize=True)
