"""Passes over a video, decoded one frame ahead in another thread, and shared where they can be."""

import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from privkit._types.clip import Frame
from privkit._types.errors import PrivkitError

Decode = Callable[[int], Iterator[Frame]]
"""Gives the frames from an index on."""

# Passes that run side by side are never further apart.
_RECENT_FRAMES = 2


class Passes:
    """A protector reads its clip and the original side by side, which takes one decoder here."""

    def __init__(self, decode: Decode, length: int) -> None:
        self._decode, self._length = decode, length
        self._under_way: weakref.WeakSet[_Pass] = weakref.WeakSet()
        self._lock = threading.Lock()

    def __iter__(self) -> Iterator[Frame]:
        own = None
        for index in range(self._length):
            with self._lock:
                if not (own and own.reaches(index)):
                    own = next((each for each in self._under_way if each.reaches(index)), None)
                if not own:
                    own = _Pass(self._decode(index), index)
                    self._under_way.add(own)
                frame = own.frame(index)
            yield frame


class _Pass:
    """Its thread and its file go when the last reader lets go of it."""

    def __init__(self, frames: Iterator[Frame], start: int) -> None:
        self._frames, self._next_index = frames, start
        self._recent: deque[Frame] = deque(maxlen=_RECENT_FRAMES)
        self._thread = ThreadPoolExecutor(1, "privkit-decoder")
        self._ahead = self._thread.submit(next, frames, None)

    def reaches(self, index: int) -> bool:
        return 0 <= self._next_index - index <= len(self._recent)

    def frame(self, index: int) -> Frame:
        if index == self._next_index:
            if (frame := self._ahead.result()) is None:
                raise PrivkitError("The file changed while it was being read.")
            self._recent.append(frame)
            self._next_index += 1
            self._ahead = self._thread.submit(next, self._frames, None)
        return self._recent[index - self._next_index]
