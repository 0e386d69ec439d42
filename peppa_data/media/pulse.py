"""Shows another thread whether a decoder is still moving."""

from collections.abc import Iterator
from contextlib import contextmanager


class Pulse:
    def __init__(self) -> None:
        self.packets = 0
        self._seen = self._open = 0

    @contextmanager
    def watched(self) -> Iterator[None]:
        self._open += 1
        try:
            yield
        finally:
            self._open -= 1

    def stalled(self) -> bool:
        """Whether a file is open, and no packet has come from one since the last call."""
        seen, self._seen = self._seen, self.packets
        return self._open > 0 and seen == self._seen


PULSE = Pulse()
