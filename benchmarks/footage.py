"""A series to time builds on: real 720p animation, with real voices over its score.

python -m benchmarks.footage FOLDER [--episodes N] [--minutes M] [--seed N]
"""

import argparse
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pysubs2

from benchmarks.series import REFERENCE, Reel, all_lines, lines, other_score, story, theme, tune
from peppa_data.records import SAMPLE_RATE

PICTURE = REFERENCE / "video" / "big_buck_bunny_2min.mp4"
INTRO = 12.0
LABELLED = 0.2
"""The share of the narrator's cues that say whose they are. The rest must be found by voice."""


def make(folder: Path, episodes: int, minutes: float, seed: int, half: str = "test") -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(seed)
    intro = theme("intro", tune(other_score(), 0, INTRO))
    for number in range(1, episodes + 1):
        reel = intro + story(rng, all_lines(half), 60 * minutes - INTRO)
        _film(reel, folder / f"S01E{number:03}.mp4", rng.uniform(0, 110))
        _subtitles(reel, rng, half).save(str(folder / f"S01E{number:03}.srt"))
    return folder


def _film(reel: Reel, path: Path, start: float) -> None:
    """The picture is copied as it was encoded, from a key frame on, and looped."""
    command = ["ffmpeg", "-v", "error", "-y", "-stream_loop", "-1", "-i", PICTURE]
    command += ["-f", "f32le", "-ar", SAMPLE_RATE, "-itsoffset", _key_frame(start), "-i", "-"]
    command += ["-ss", _key_frame(start), "-t", reel.duration, "-map", "0:v", "-map", "1:a"]
    command += ["-c:v", "copy", "-ar", 44_100, "-ac", 2, "-aac_coder", "fast", "-b:a", "96k", path]
    subprocess.run(list(map(str, command)), input=reel.audio.astype("<f4").tobytes(), check=True)


def _key_frame(before: float) -> float:
    return max(0.0, *(time for time in _key_frames() if time <= before))


@cache
def _key_frames() -> list[float]:
    """When each is decoded."""
    command = ["ffprobe", "-v", "error", "-select_streams", "v", "-of", "csv=p=0", PICTURE]
    listed = subprocess.check_output(
        [*command, "-show_entries", "packet=dts_time,flags"], text=True
    )
    return [float(row.split(",")[0]) for row in listed.split() if ",K" in row]


def _subtitles(reel: Reel, rng: np.random.Generator, half: str) -> pysubs2.SSAFile:
    narration = {line.text for line in lines(half, "ljspeech")}
    file = pysubs2.SSAFile()
    for said in reel.said:
        label = "NARRATOR: " if said.text in narration and rng.random() < LABELLED else ""
        start, end = said.start - rng.uniform(0, 0.1), said.end + rng.uniform(0, 0.1)
        text = label + said.text.capitalize()
        file.append(pysubs2.SSAEvent(round(1000 * start), round(1000 * end), text))
    return file


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--episodes", type=int, default=4)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--half", choices=["tune", "test"], default="test", help="of the speakers")
    make(**vars(parser.parse_args()))
