"""Draws the README's picture, docs/showcase.jpg, from real runs.

The walk is synthetic, and the photo is NASA's. It takes a few minutes, and downloads the models.
"""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import privkit

ROOT = Path(__file__).parents[1]
WALK, PHOTO = ROOT / "examples/walk", ROOT / "privkit/sample.jpg"
PORTRAIT = (30, 0, 460, 430)
POSES = (14, 20, 26)
SIDE, GAP, BAND, MARGIN = 300, 10, 40, 16
INK, YELLOW = "#1b2330", "#ffd200"

Panels = dict[str, Image.Image]


def saved(report: privkit.Report) -> Path:
    (result,) = report.results
    if not result.output:
        raise SystemExit(result.verdict)
    return Path(result.output)


def with_detections(path: Path) -> Image.Image:
    detector, picture = privkit.load_backends().get(privkit.DETECTOR), Image.open(path)
    finds = detector.detect(np.asarray(picture), detector.threshold)
    for find in sorted(finds, key=lambda each: each.score)[-1:]:
        ImageDraw.Draw(picture).rectangle(find.box, outline=YELLOW, width=5)
    return picture


def photo_panels(folder: Path) -> Panels:
    photo = folder / "portrait.png"
    Image.open(PHOTO).crop(PORTRAIT).save(photo)

    def made(choice: str) -> Path:
        return saved(privkit.protect(photo, folder / f"{choice}.png", others=choice, seed=0))

    panels = {
        "A detector finds a person": with_detections(photo),
        "Cloaked: it finds nobody": with_detections(made("cloak")),
        "face redact": Image.open(made("redact-face")),
        "body redact": Image.open(made("redact")),
        "body swap --mode avatar": Image.open(made("avatar")),
    }
    return {caption: picture.resize((SIDE, SIDE)) for caption, picture in panels.items()}


def poses_of(walk: Path, width: int) -> Image.Image:
    frames, strip = list(privkit.read_sequence(walk)), Image.new("L", (width, SIDE * 3 // 4))
    for place, index in enumerate(POSES):
        figure = Image.fromarray(frames[index].pixels[..., 0])
        figure = figure.crop(figure.getbbox())
        height = strip.height - 2 * MARGIN
        figure = figure.resize((figure.width * height // figure.height, height))
        strip.paste(figure, (round((place + 0.5) * width / len(POSES) - figure.width / 2), MARGIN))
    return strip


def walk_panels(folder: Path, width: int) -> Panels:
    def made(method: str) -> Path:
        kind, options = privkit.Kind.SILHOUETTES, {"gait": {"method": method}}
        output = folder / method
        return saved(
            privkit.protect(WALK, output, kind=kind, others="gait", options=options, seed=0)
        )

    walks = {
        "A walk": WALK,
        "gait protect: reshaped a little": made("diffusion"),
        "gait release: another body walks": made("reenact"),
    }
    return {caption: poses_of(walk, width) for caption, walk in walks.items()}


def lay_out(rows: list[Panels], width: int) -> Image.Image:
    heights = [next(iter(row.values())).height + BAND for row in rows]
    sheet = Image.new("RGB", (width + 2 * MARGIN, sum(heights) + MARGIN), "white")
    draw, top = ImageDraw.Draw(sheet), MARGIN
    for row, height in zip(rows, heights, strict=True):
        left = MARGIN
        for caption, panel in row.items():
            sheet.paste(panel, (left, top))
            below = left + panel.width / 2, top + height - BAND / 2
            draw.text(below, caption, INK, ImageFont.load_default(21), "mm")
            left += panel.width + GAP
        top += height
    return sheet


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        photos = photo_panels(Path(name))
        whole = len(photos) * (SIDE + GAP) - GAP
        panels = [photos, walk_panels(Path(name), (whole - 2 * GAP) // 3)]
        picture = lay_out(panels, whole)
    picture.save(ROOT / "docs/showcase.jpg", quality=82, subsampling=0, optimize=True)
