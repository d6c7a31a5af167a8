"""The listed fields of an input, from whichever of its blocks has them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image, IptcImagePlugin

from privkit._media.labels.fields import Field, Values
from privkit._media.labels.xmp import properties_in
from privkit._media.photos.read_photo import opened_file, opened_picture
from privkit._media.sorts import is_animation, is_video

_IIM_CHARACTERS, _IIM_UTF8 = (1, 90), b"\x1b%G"
# XML cannot hold these.
_CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def values_in(source: Path, fields: Sequence[Field]) -> Values:
    if is_video(source) and not is_animation(source):
        from privkit._media.videos.container import opened

        with opened(lambda: source.open("rb")) as container:
            tags = {
                key.lower().rpartition(".")[2]: text for key, text in container.metadata.items()
            }
        found = {field: _tidy(field, [tags.get(field.video_tag, "")]) for field in fields}
    else:
        with opened_file(source) as file, opened_picture(file) as image:
            # A PNG may have its texts at the end.
            getattr(image, "text", None)
            found = {
                field: next(filter(None, (_tidy(field, t) for t in _texts(image, field))), [])
                for field in fields
            }
    return {field: texts for field, texts in found.items() if texts}


def _texts(image: Image.Image, field: Field) -> Iterator[list[str]]:
    """The newest standard first."""
    yield properties_in(image.info.get("xmp") or b"").get(field.xmp, [])
    records = IptcImagePlugin.getiptcinfo(image) or {}  # type: ignore[arg-type]
    encoding = "utf-8" if records.get(_IIM_CHARACTERS) == _IIM_UTF8 else "cp1252"
    stored = records.get((2, field.iim or 0)) or []
    yield [
        each.decode(encoding, "replace")
        for each in ([stored] if isinstance(stored, bytes) else stored)
    ]
    if isinstance(text := image.getexif().get(field.exif or -1), str):
        # Pillow reads as Latin-1 what cameras and editors write as UTF-8.
        yield [text.encode("latin-1", "replace").decode("utf-8", "replace")]
    yield [str(image.info.get(field.png_text or "", ""))]


def _tidy(field: Field, texts: Sequence[str]) -> list[str]:
    kept = [tidy for text in texts if (tidy := _CONTROLS.sub("", text).strip())]
    return kept if field.xmp_list == "Seq" else kept[:1]
