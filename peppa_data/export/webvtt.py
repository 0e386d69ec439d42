"""WebVTT subtitles, with a timestamp before each word."""

import html
import math
import re
from collections.abc import Sequence
from itertools import groupby

from peppa_data.annotations.writing import Spoken
from peppa_data.export.transcripts import Transcript
from peppa_data.records import Seconds

_IN_WORD = re.compile(r"\w")


def webvtt(transcripts: Sequence[Transcript]) -> str:
    """The episodes of one source, on its timeline."""
    cues = sorted((spoken for transcript in transcripts for spoken in transcript.cues), key=_start)
    limits = [*map(_start, cues[1:]), math.inf]
    return "\n".join(["WEBVTT\n", *map(_block, cues, limits)])


def _start(spoken: Spoken) -> Seconds:
    """A timestamp must lie inside its cue, so a cue is widened to hold its words."""
    cue, tokens = spoken
    return min([cue.start, *(token.start for token in tokens)])


def _block(spoken: Spoken, next_start: Seconds) -> str:
    cue, tokens = spoken
    # Once its words are said, a cue makes way for one that was widened.
    shown = min(cue.end, next_start) if tokens else cue.end
    start = _milliseconds(_start(spoken))
    end = max(start + 1, _milliseconds(max([shown, *(token.end for token in tokens)])))
    # A blank line would end the cue.
    text = "\n".join(filter(None, (" ".join(line.split()) for line in cue.text.splitlines())))
    line = text.replace("\n", " ")
    pieces, written, searched, last = [], 0, 0, start
    for _, (token, *_) in groupby(tokens, key=lambda token: token.position):
        form = " ".join(token.written.split())
        if (found := _find(form, line, searched)) >= 0:
            searched, time = found + len(form), _milliseconds(token.start)
            if token.aligned and last < time < end:
                pieces += [_escape(text[written:found]), f"<{_stamp(time)}>"]
                written, last = found, time
    speaker = cue.speaker or ("Narrator" if cue.narrator else "")
    voice = f"<v {_escape(' '.join(speaker.split()))}>" if speaker.strip() else ""
    body = "".join([voice, *pieces, _escape(text[written:])])
    return f"{_stamp(start)} --> {_stamp(end)}\n{body}\n"


def _find(form: str, line: str, start: int) -> int:
    """As `str.find`, but not inside a word. A pattern for each form would take most of the time."""
    while (start := line.find(form, start)) >= 0:
        joined = _IN_WORD.match(line, start + len(form)) or (
            start and _IN_WORD.match(line, start - 1)
        )
        if not joined:
            break
        start += 1
    return start


def _escape(text: str) -> str:
    return html.escape(text, quote=False)


def _milliseconds(seconds: Seconds) -> int:
    return max(0, round(seconds * 1000))


def _stamp(milliseconds: int) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}"
