"""Finds the pairs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from typing import get_args

from peppa_data.dataset.rows import PairRow, Split, TokenRow
from peppa_data.records import Seconds
from peppa_data.settings.pairs import PairSettings, Pos
from peppa_data.stages.pairs.lines import Line
from peppa_data.stages.pairs.slots import Context, Phrase, Slot, slot_at
from peppa_data.stages.pairs.tagging import Tag, tag


@dataclass(frozen=True, slots=True)
class _Uses:
    """Of one lemma."""

    lines: dict[int, list[Slot]]
    """Every line that has it. A line has no slot where the word is not aligned."""
    context: Context
    """All of those slots."""


def mine(lines: Sequence[Line], settings: PairSettings) -> tuple[PairRow, ...]:
    """Two trials for each pair. No pair reaches across splits."""
    rows: list[PairRow] = []
    for split in get_args(Split):
        own = [line.tokens for line in lines if line.split == split]
        tags = _tags(own, settings)
        targets = {pos: _targets(tags, pos, settings) for pos in get_args(Pos)}
        uses = _index(own, tags, set(chain(*targets.values())), settings.min_seconds)
        for pos, lemmas in targets.items():
            for first, second in combinations(lemmas, 2):
                for one, other in _pairs(uses[first], uses[second], settings.min_seconds):
                    n = len(rows)
                    rows.append(PairRow(n, n + 1, split, pos, first, second, *_place(one)))
                    rows.append(PairRow(n + 1, n, split, pos, second, first, *_place(other)))
    return tuple(rows)


def _place(phrase: Phrase) -> tuple[str, str, str, float, float]:
    text, first = " ".join(token.text for token in phrase), phrase[0]
    return text, first.episode, first.segment, first.start, phrase[-1].end


def _tags(lines: Sequence[Phrase], settings: PairSettings) -> list[list[Tag]]:
    if not lines:
        return []
    tagged = tag([[_cased(token) for token in line] for line in lines], settings)
    return [
        [
            # A contraction or a possessive is two words, and a sound is none.
            Tag(settings.synonyms.get(found.lemma, found.lemma), found.pos)
            if token.kind == "word" and "'" not in token.text
            else Tag(token.text, None)
            for token, found in zip(line, tags, strict=True)
        ]
        for line, tags in zip(lines, tagged, strict=True)
    ]


def _cased(token: TokenRow) -> str:
    """The token with its capital, which marks a name. Capitals throughout mark nothing."""
    found = re.search(re.escape(token.text), token.written, re.IGNORECASE)
    return found[0] if found and (found[0].istitle() or found[0] == "I") else token.text


def _targets(tags: Sequence[Sequence[Tag]], pos: Pos, settings: PairSettings) -> list[str]:
    counts = Counter(found.lemma for line in tags for found in line if found.pos == pos)
    ignored = settings.ignore.get(pos, ())
    often = [
        lemma for lemma, n in counts.items() if n >= settings.min_count and lemma not in ignored
    ]
    commonest = set(sorted(often, key=lambda lemma: -counts[lemma])[: settings.max_targets])
    return [lemma for lemma in often if lemma in commonest]


def _index(
    lines: Sequence[Phrase], tags: Sequence[Sequence[Tag]], lemmas: set[str], seconds: Seconds
) -> dict[str, _Uses]:
    found: dict[str, dict[int, list[Slot]]] = defaultdict(dict)
    for number, (tokens, own) in enumerate(zip(lines, tags, strict=True)):
        for index, word in enumerate(own):
            if word.lemma in lemmas:
                slots = found[word.lemma].setdefault(number, [])
                if slot := slot_at(number, tokens, index):
                    slots.append(slot)
    return {
        lemma: _Uses(by_line, Context(list(chain(*by_line.values())), seconds))
        for lemma, by_line in found.items()
    }


def _pairs(first: _Uses, second: _Uses, seconds: Seconds) -> Iterator[tuple[Phrase, Phrase]]:
    """Give each line of the first lemma the free line of the second that shares most with it."""
    taken = first.lines.keys() & second.lines.keys()
    passed: dict[Context, int] = {}

    def first_free(context: Context) -> Slot | None:
        """A line stays taken, so each context's slots are gone through once."""
        slots, place = context.long_enough, passed.get(context, 0)
        while place < len(slots) and slots[place].line in taken:
            place += 1
        passed[context] = place
        return slots[place] if place < len(slots) else None

    for line, slots in first.lines.items():
        if len(taken) == len(second.lines):
            return
        options = [
            (slot, other, context.before, context.after)
            for slot in (() if line in second.lines else slots)
            for context in second.context.shared_with(slot)
            if (other := first_free(context)) and slot.lasts(context.before, context.after, seconds)
        ]
        if options:
            slot, other, before, after = min(options, key=_rank)
            taken.add(other.line)
            yield slot.phrase(before, after), other.phrase(before, after)


def _rank(option: tuple[Slot, Slot, int, int]) -> tuple[int, ...]:
    """The longest run, and then the earliest line. The rest only settles ties within a line."""
    slot, other, before, after = option
    return -before - after, other.line, slot.index, not before, other.index
