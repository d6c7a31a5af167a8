"""What users can set with --set remove.OPTION=VALUE."""

from pydantic import Field

from privkit import Options


class RemoveOptions(Options):
    margin: float | None = Field(default=None, ge=0, le=1)
    """The least to erase beyond the outline, as a share of the person's size, plus 3 pixels.

    By default it is 0.03, or 0.01 where the outline already has a safety rim.
    """
    carried: bool = True
    """Also erase bags and other things that the finder saw them carry."""
    shadow: bool = True
    """Also erase the shadow at their feet."""
