"""What one output says about itself. It is built anew, and the audit holds the file to it."""

import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Self

from PIL import Image

from privkit._media.labels import manifest
from privkit._media.labels.fields import ALTERED, CAPTION, CREDITS, SOURCE_TYPE, Field, Values
from privkit._media.labels.reading import values_in
from privkit._media.labels.xmp import holds_only, packet_of
from privkit._media.scratch import Scratch
from privkit._types.clip import Kind
from privkit._types.errors import PrivkitError, UsageError
from privkit._types.settings import Settings

# How Pillow names XMP: everywhere, in PNG, and in TIFF.
_XMP_BLOCKS = ("xmp", "XML:com.adobe.xmp", "700")


@dataclass(frozen=True)
class Labels:
    allowed: tuple[Field, ...] = ()
    values: Values = field(default_factory=dict)
    key: Path | None = None
    may_be_signed: bool = False

    @classmethod
    def of(cls, source: Path, settings: Settings) -> Self:
        kept, key = _kept(settings.keep_credit, settings.keep_caption), settings.sign_with
        values = values_in(source, kept) if kept else {}
        if settings.mark_altered or key:
            kept, values[SOURCE_TYPE] = (*kept, SOURCE_TYPE), [ALTERED]
        return cls(kept, values, key, may_be_signed=bool(key))

    @classmethod
    def for_any_tool(cls, *, credit: bool, caption: bool) -> Self:
        """To say that a file is altered gives nobody away."""
        return cls((*_kept(credit, caption), SOURCE_TYPE), may_be_signed=True)

    @property
    def xmp(self) -> bytes | None:
        return packet_of(self.values) if self.values else None

    @property
    def tags(self) -> dict[str, str]:
        return {each.video_tag: "; ".join(texts) for each, texts in self.values.items()}

    @property
    def notices(self) -> tuple[str, ...]:
        notices = []
        if CREDITS[0] in self.allowed and self.values.keys().isdisjoint(CREDITS):
            notices.append("It has no creator, copyright or credit to keep.")
        if CAPTION in self.values:
            notices.append(
                "The caption was kept. Read it, as it may name people, a place or a camera."
            )
        elif CAPTION in self.allowed:
            notices.append("It has no caption to keep.")
        if any("\ufffd" in text for texts in self.values.values() for text in texts):
            notices.append("Some letters of the kept text are lost, as it was not saved as UTF-8.")
        return tuple(notices)

    def require_format(self, name: str) -> None:
        if self.key and name not in manifest.FORMATS:
            raise PrivkitError(f"{name} cannot hold a C2PA manifest. Try an .mp4 output.")

    def signed(self, data: bytes, format_name: str) -> bytes:
        if not self.key:
            return data
        manifest.sign(self.key, format_name, io.BytesIO(data), signed := io.BytesIO())
        return signed.getvalue()

    def signed_video(self, video: Scratch, format_name: str) -> Scratch:
        if not self.key:
            return video
        manifest.sign(self.key, format_name, video.reader(), (signed := Scratch()).file)
        return signed

    def unlisted(
        self, metadata: tuple[str, ...], xmp: bytes | None, file: IO[bytes]
    ) -> tuple[str, ...]:
        """What a file holds beyond the list."""
        excused, extras = {each.video_tag for each in self.allowed}, []
        if xmp and self.allowed and holds_only(xmp, {each.xmp for each in self.allowed}):
            excused.update(_XMP_BLOCKS)
        if self.may_be_signed and manifest.has_manifest(file):
            excused.update(manifest.BLOCKS)
            extras = manifest.extras_in_manifest(file)
        return (*(each for each in metadata if each not in excused), *extras)


NO_LABELS = Labels()


def refuse_bad_labels(settings: Settings, kind: Kind | None) -> None:
    """A key is tried on a blank picture, so that a bad one stops the run before any work."""
    is_asked = settings.keep_credit or settings.keep_caption or settings.mark_altered
    if kind == Kind.SILHOUETTES and (is_asked or settings.sign_with):
        raise UsageError("Silhouettes hold no credit, caption or mark, so leave that option out.")
    if settings.sign_with:
        Image.new("L", (8, 8)).save(blank := io.BytesIO(), "PNG")
        try:
            Labels(key=settings.sign_with).signed(blank.getvalue(), "PNG")
        except PrivkitError as error:
            raise UsageError(str(error).replace("It cannot", "Nothing can")) from error


def _kept(credit: bool, caption: bool) -> tuple[Field, ...]:
    return CREDITS * credit + (CAPTION,) * caption
