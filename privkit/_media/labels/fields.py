"""The short list of fields that can be kept, and where each format has them."""

from typing import NamedTuple

DC = "http://purl.org/dc/elements/1.1/"
PHOTOSHOP = "http://ns.adobe.com/photoshop/1.0/"
IPTC = "http://iptc.org/std/Iptc4xmpExt/2008-02-29/"
# IPTC's word for a mix of elements, any of which may or may not be generated.
ALTERED = "http://cv.iptc.org/newscodes/digitalsourcetype/composite"


class Field(NamedTuple):
    xmp: str
    xmp_list: str | None
    video_tag: str
    iim: int | None = None
    exif: int | None = None
    png_text: str | None = None


CREDITS = (
    Field(f"{{{DC}}}creator", "Seq", "artist", 80, 315, "Author"),
    Field(f"{{{DC}}}rights", "Alt", "copyright", 116, 33432, "Copyright"),
    Field(f"{{{PHOTOSHOP}}}Credit", None, "credit", 110),
)
CAPTION = Field(f"{{{DC}}}description", "Alt", "description", 120, 270, "Description")
SOURCE_TYPE = Field(f"{{{IPTC}}}DigitalSourceType", None, "digital_source_type")

Values = dict[Field, list[str]]
