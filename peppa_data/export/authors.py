"""The files that the grounding paper's code reads: one for each episode, and a list of videos."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

import msgspec

from peppa_data.annotations.writing import annotation
from peppa_data.export.transcripts import Transcript

VIDEO_LIST = "peppa_pig_dataset-video_list.csv"


def authors_files(transcripts: Sequence[Transcript], videos: bool) -> Iterator[tuple[str, str]]:
    """Their code names folders by number and finds videos by title, so both are made unique."""
    numbers = Counter(transcript.episode.number for transcript in transcripts)
    titles = Counter(transcript.episode.title for transcript in transcripts)
    new_numbers = count(max(number or 0 for number in numbers) + 1)
    imported = (cue.split_id for t in transcripts for cue, _ in t.cues if cue.split_id is not None)
    split_ids = count(int(max(imported, default=-1)) + 1)
    listed = []
    for transcript in transcripts:
        episode = transcript.episode
        number, title = episode.number, episode.title or episode.episode
        if number is None or numbers[number] > 1:
            number = next(new_numbers)
        if videos and titles[title] > 1:
            title += f" ({episode.episode})"
        content = annotation(episode, int(number), title, transcript.cues, split_ids)
        # ASCII, because their code opens the files in the machine's own encoding.
        text = msgspec.json.format(json.dumps(content), indent=1)  # `json` indents slowly
        yield f"episodes/ep_{number}.json", text + "\n"
        # Their code puts its own folder in place of the first four characters.
        listed.append(f"{number};{_cell(title)};{_cell(f'raw/{episode.source}')}\n")
    if videos:
        yield VIDEO_LIST, "".join(listed)


def _cell(text: str) -> str:
    """Their list is quoted with apostrophes."""
    return "'{}'".format(text.replace("'", "''")) if set(text) & set(";'\r\n") else text
