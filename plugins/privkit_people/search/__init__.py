"""How to search a photo for people of any size and any way up, so as to miss nobody."""

from privkit_people.search.lens import Lens, Look
from privkit_people.search.photo import find, find_in_video, sweep

__all__ = ["Lens", "Look", "find", "find_in_video", "sweep"]
