"""Sound descriptions and written noises, as the classes that the pipeline file names."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from peppa_data.settings.normalize import SoundClass

NOISE = "noise"
MUSIC = "music"

_AND = re.compile(r"[,;/&+]|\b(?:and|then|while)\b", re.IGNORECASE)
# With a doubled last letter too, as in "clapping".
_ENDING = r"(?:s|es|d|er|ers|[bdgmnpt]?(?:ed|ing)|ings)?"
# A note on how, where or to whom something is said. Nothing is heard besides the words.
MANNER = re.compile(
    r"\b(?:whisper\w*|shout(?:s|ing)?|yell(?:s|ing)|stammer\w*|stutter\w*|imitat\w+|mimick?\w*"
    r"|mock\w+|read(?:s|ing)|think(?:s|ing)|narrat(?:es|ing)|continu\w+|cont'?d|mouth(?:s|ing)"
    r"|echoing|muffled|distorted|sarcastic|silence|pause|no (?:audio|sound|audible \w+)"
    r"|(?:off|on)[- ]?(?:screen|camera)|voice[- ]?over|v\.? ?o|o\.? ?[sc]|aside"
    r"|(?:on|over|through) (?:the )?(?:tv|television|radio|phone|video|pa|speaker|intercom)"
    r"|\w+ (?:accent|voice)|(?<!\w )(?:in|to|as|with) .+"
    r"|(?:soft|quiet|loud|sad|slow|quick|calm|weak|firm|gent|angri|happi|sleepi|proud|cross"
    r"|\w+(?:ous|ful|ical|ing|ed))ly)\b",
    re.IGNORECASE,
)


class Sounds:
    def __init__(self, classes: Mapping[str, SoundClass]) -> None:
        # Reversed, so that a pipeline's own classes win ties with those it is laid over.
        ranked = list(classes.items())[::-1]
        self._names = {*classes, NOISE, MUSIC}
        self._described = [
            (name, _any_of(rules.described)) for name, rules in ranked if rules.described
        ]
        self._written = [
            (name, re.compile(rf"(?<!\w)(?:{pattern})(?!'?\w)", re.IGNORECASE))
            for name, rules in ranked
            for pattern in rules.written
        ]

    def find(self, description: str) -> tuple[str, int] | None:
        """The class that is named first in a description, and where.

        A phrase outranks a word, so that `[wind howls]` is no animal. Otherwise `noise` yields to
        any other class, so that `[door bell]` is a bell.
        """
        if description in self._names:  # a token, as exported subtitles have it
            return description, 0
        matches = [
            (name, found) for name, rule in self._described if (found := rule.search(description))
        ]
        if not matches:
            return None
        phrases = [(name, found) for name, found in matches if " " in found[0]]
        name, _ = min(phrases or matches, key=lambda m: (m[0] == NOISE, m[1].start(), -m[1].end()))
        return name, min(found.start() for _, found in matches)

    def classes(self, description: str) -> list[str]:
        """The sounds in a description: two for `sighs and laughs`, none for `whispering`."""
        phrases = _AND.split(" ".join(description.split()))
        names = [found[0] for phrase in phrases if (found := self.find(phrase))]
        if names:
            return list(dict.fromkeys(names))
        is_silent = MANNER.search(description) or not any(map(str.isalpha, description))
        return [] if is_silent else [NOISE]

    def written(self, speech: str) -> Iterator[tuple[str, int, int]]:
        """Yield the class and offsets of each noise that is written out in speech, in order."""
        matches = [(name, m) for name, rule in self._written for m in rule.finditer(speech)]
        position = 0
        for name, match in sorted(matches, key=lambda m: (m[1].start(), -m[1].end())):
            if match.start() >= position and match[0]:
                position = match.end()
                yield name, match.start(), position


@cache  # an import reads each stretch of dialog as a file of its own
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(map(_inflected, patterns))})\b", re.IGNORECASE)


def _inflected(pattern: str) -> str:
    # "giggle" loses its e in "giggling".
    dropped_e = rf"|(?:{pattern[:-1]})ing" if re.search(r"[a-z]e$", pattern) else ""
    return rf"(?:{pattern}){_ENDING}{dropped_e}"
