"""Cutting a track in two, where it passes from one person to another."""

from collections.abc import Sequence

from privkit import Track, UsageError
from privkit_review.places import ASSUMED


def split(
    tracks: Sequence[Track], number: int, frame: int, new_number: int, times: Sequence[float]
) -> list[Track]:
    """The frames from `frame` on get the new number, and come last."""
    whole = next((each for each in tracks if each.number == number), None)
    if not whole:
        raise UsageError("Only someone who was followed through the video can be split.")

    def part(own_number: int, *, is_later: bool) -> Track:
        path = sorted(row for row in whole.path if (row[0] >= frame) == is_later)
        if not (seen := [row for row in path if row[1] != ASSUMED]):
            raise UsageError("Go to a time with some of this track before it, and some after.")
        seconds = round(times[seen[0][0]], 2), round(times[seen[-1][0]], 2)
        fields = {"number": own_number, "path": path, "box": seen[0][2][0], "seconds": seconds}
        return whole.model_copy(
            update=fields | ({"might_be": [], "probably": []} if is_later else {})
        )

    def relinked(track: Track) -> Track:
        """Whatever may continue the whole track may continue its later part."""
        if number not in track.might_be:
            return track
        probably = [new_number if each == number else each for each in track.probably]
        return track.model_copy(
            update={"might_be": [*track.might_be, new_number], "probably": probably}
        )

    earlier = (part(number, is_later=False) if each is whole else relinked(each) for each in tracks)
    return [*earlier, part(new_number, is_later=True)]
