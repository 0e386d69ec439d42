"""How the time and memory of `tag` grow with the series, on one cast's episodes repeated.

python -m benchmarks.narrator_scale REFERENCE_DATA [--episodes 200 2000]
"""

import argparse
import resource
import sys
import time
from copy import deepcopy
from itertools import cycle, islice
from pathlib import Path

from benchmarks.narrator import Series, summarized
from benchmarks.narrator_series import Condition, assemble, casts, timed_speech
from peppa_data.media.audio import read_audio
from peppa_data.settings.tag import TagSettings
from peppa_data.stages.tag import tag


def one_cast(data: Path) -> Series:
    narrator, characters = next(casts("tune"))
    speech = timed_speech(data, (narrator, *characters))
    score = read_audio(data / "video/big_buck_bunny_2min.mp4")
    return summarized(assemble(speech, score, narrator, characters, Condition(), seed=0))


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def measure(series: Series, episodes: int) -> None:
    for name, given in (("a fifth labelled", series.narration()[::5]), ("no labels", [])):
        repeated = islice(cycle(series.labelled(given).values()), episodes)
        sources = {f"e{number:05}.mp4": deepcopy(each) for number, each in enumerate(repeated)}
        start = time.process_time()
        tag(sources, TagSettings(), {})
        print(
            f"{episodes} episodes, {name}: {time.process_time() - start:.1f} CPU-seconds, "
            f"{peak_megabytes():.0f} MB at most in the process so far",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--episodes", type=int, nargs="+", default=[200, 2000])
    arguments = parser.parse_args()
    series = one_cast(arguments.folder)
    for episodes in sorted(arguments.episodes):
        measure(series, episodes)


if __name__ == "__main__":
    main()
