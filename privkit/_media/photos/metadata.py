"""What a picture file holds besides its pixels, and what of that a viewer would miss."""

from PIL import Image

# What Pillow reports of a file that holds only pixels and a profile. Anything else is metadata.
_PLAIN_INFO = {
    *("icc_profile", "jfif", "jfif_version", "jfif_unit", "jfif_density", "dpi", "resolution"),
    *("compression", "loop", "background", "timestamp", "duration", "bbox", "disposal", "blend"),
    *("gamma", "srgb", "chromaticity", "interlace", "aspect", "transparency"),
    *("progressive", "progression", "adobe", "adobe_transform"),
}
_PLAIN_TIFF_TAGS = {
    *(256, 257, 258, 259, 262, 273, 277, 278, 279),
    *(282, 283, 284, 296, 317, 338, 339, 34675),
}
_PLAIN_SEGMENTS = (b"JFIF\0", b"ICC_PROFILE\0", b"Adobe")
# These show in Pillow's `info` too.
_NAMED_SEGMENTS = (b"Exif\0", b"http://ns.adobe.com/xap/1.0/\0")
_SQUARE_WITHIN = 0.02


def metadata_of(image: Image.Image) -> tuple[str, ...]:
    tags = getattr(image, "tag_v2", {}).keys() - _PLAIN_TIFF_TAGS
    known = (*_PLAIN_SEGMENTS, *_NAMED_SEGMENTS)
    segments = {name for name, data in getattr(image, "applist", ()) if not data.startswith(known)}
    chunks = {name.decode("latin-1") for name, *_ in getattr(image, "private_chunks", ())}
    return tuple(sorted(map(str, image.info.keys() - _PLAIN_INFO | tags | segments | chunks)))


def viewing_notices(image: Image.Image) -> list[str]:
    """About the tags that tell a viewer how to show the picture, which an output lacks."""
    info, notices = image.info, []
    if b"ProjectionType" in (info.get("xmp") or b""):
        notices.append("Its panorama tag cannot be kept, so viewers will show the output flat.")
    density = info.get("dpi") or info.get("aspect") or info.get("jfif_density") or (1, 1)
    across, down = map(float, density)
    if across and down and abs(across / down - 1) > _SQUARE_WITHIN:
        notices.append("Its pixels are not square and the output's are, so it may look stretched.")
    return notices
