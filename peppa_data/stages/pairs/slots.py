"""Where a lemma is said, indexed by the words around it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from peppa_data.dataset.rows import TokenRow
from peppa_data.records import Seconds

Phrase = Sequence[TokenRow]


@dataclass(frozen=True, slots=True)
class Slot:
    """Where a lemma is said, and the aligned words on each side of it, nearest first."""

    line: int
    tokens: Phrase
    index: int
    before: tuple[str, ...]
    after: tuple[str, ...]

    def lasts(self, before: int, after: int, seconds: Seconds) -> bool:
        length = self.tokens[self.index + after].end - self.tokens[self.index - before].start
        return length >= seconds - 1e-9  # 0.7 - 0.4 is less than 0.3

    def phrase(self, before: int, after: int) -> Phrase:
        return self.tokens[self.index - before : self.index + after + 1]


def slot_at(line: int, tokens: Phrase, index: int) -> Slot | None:
    """None where no phrase may hold the token."""
    if not _usable(tokens[index]):
        return None
    sides = tokens[:index][::-1], tokens[index + 1 :]
    before, after = (tuple(token.text for token in takewhile(_usable, side)) for side in sides)
    return Slot(line, tokens, index, before, after)


def _usable(token: TokenRow) -> bool:
    return token.aligned and token.kind == "word"


class Context:
    """The slots that have the same `before` and `after` words around them, in line order.

    It is divided by one more word only when a slot asks for that, since few runs are shared far.
    """

    __slots__ = ("_left", "_right", "_seconds", "_slots", "after", "before", "long_enough")

    def __init__(self, slots: list[Slot], seconds: Seconds, before: int = 0, after: int = 0):
        self._slots, self._seconds, self.before, self.after = slots, seconds, before, after
        self.long_enough = [slot for slot in slots if slot.lasts(before, after, seconds)]
        self._left: dict[str, Context] | None = None
        self._right: dict[str, Context] | None = None

    def shared_with(self, slot: Slot) -> Iterator["Context"]:
        """This context and each wider one whose words are those around `slot`."""
        left: Context | None = self
        while left:
            right: Context | None = left
            while right:
                yield right
                right = right._to_the_right(slot)
            left = left._to_the_left(slot)

    def _to_the_left(self, slot: Slot) -> "Context | None":
        if self.before == len(slot.before):
            return None
        if self._left is None:
            self._left = self._divided(left=True)
        return self._left.get(slot.before[self.before])

    def _to_the_right(self, slot: Slot) -> "Context | None":
        if self.after == len(slot.after):
            return None
        if self._right is None:
            self._right = self._divided(left=False)
        return self._right.get(slot.after[self.after])

    def _divided(self, left: bool) -> dict[str, "Context"]:
        groups = defaultdict(list)
        for slot in self._slots:
            if further := slot.before[self.before :] if left else slot.after[self.after :]:
                groups[further[0]].append(slot)
        sides = self.before + left, self.after + (not left)
        return {word: Context(own, self._seconds, *sides) for word, own in groups.items()}
