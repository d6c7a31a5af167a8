"""What users can set with --set remove.OPTION=VALUE."""

from pydantic import Field

from privkit import Options


class RemoveOptions(Options):
    margin: float | None = Field(default=None, ge=0, le=1)
    """The least to erase beyond the outline, as a share of the person's size, plus 3 pixels.

    By default 0.01 for an outline that holds its model's doubts, and otherwise 0.03.
    """
    carried: bool = True
    """Also erase bags and other things that the finder saw them carry."""
    shadow: bool = True
    """Also erase the shadow at their feet."""
