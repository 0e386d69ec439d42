"""Times the review page on a generated dataset of the real show's size.

    python -m benchmarks.inspection [--folder FOLDER] [--only page|playback]

It needs `chromium` for the page, and `ffmpeg` for playback.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import psutil

from peppa_data.media import fragments
from peppa_data.media.reel import Reel
from tests.browser import chromium, reviewing
from tests.generated_dataset import WORDS, random_dataset
from tests.videos import ffmpeg

EPISODES, TOKENS = 209, 130_000
RUNS = 3

# Ten seconds of each are encoded, and then repeated for the minutes given.
VIDEOS = {
    "720p-h264.mp4": (5, "1280x720", "-c:v libx264 -preset veryfast -g 250 -c:a aac"),
    "1080p-hevc.mkv": (5, "1920x1080", "-c:v libx265 -preset ultrafast -g 250 -c:a ac3"),
    "576p-mpeg4.avi": (5, "720x576", "-c:v mpeg4 -bf 2 -g 250 -b:v 1500k -c:a mp3"),
    "576p-mpeg2.vob": (30, "720x576", "-c:v mpeg2video -bf 2 -g 12 -b:v 4M -c:a ac3"),
}


def report(name: str, times: list[tuple[float, float]]) -> None:
    wall, cpu = map(median, zip(*times, strict=True))
    print(f"{name:48} {wall:6.2f} s wall {cpu:6.2f} s CPU", flush=True)


def timed(action: Callable[[], object], cpu: Callable[[], float]) -> tuple[float, float]:
    before, start = cpu(), time.perf_counter()
    action()
    return time.perf_counter() - start, cpu() - before


def server_and_browser() -> float:
    own = psutil.Process().children(recursive=True)
    return sum(sum(p.cpu_times()[:4]) for p in own if "playwright" not in p.exe())


def page(dataset: Path) -> None:
    """Each run has a new server and a new tab."""
    times: dict[str, list[tuple[float, float]]] = {}
    with chromium() as browser:
        for _ in range(RUNS):
            tab = browser.new_page()
            with reviewing(dataset) as (url, _):
                views = {
                    "": f".episodes tbody tr:nth-child({EPISODES})",
                    "#episode?id=e100": ".word",
                    "#queue": ".question",
                    f"#search?query={WORDS[0]}": ".hit",
                }
                for view, shown in views.items():

                    def show(url: str = url + view, shown: str = shown, tab: Any = tab) -> None:
                        tab.goto(url)
                        tab.wait_for_selector(shown)

                    times.setdefault(f"page {view or 'opens'}", []).append(
                        timed(show, server_and_browser)
                    )
                tab.close()
    for name, own in times.items():
        report(name, own)


def playback(folder: Path) -> None:
    for name, (minutes, size, codecs) in VIDEOS.items():
        short, path = folder / f"short-{name}", folder / name
        if not path.exists():
            inputs = [
                "-f",
                "lavfi",
                "-i",
                f"testsrc2=s={size}:d=10",
                "-f",
                "lavfi",
                "-i",
                "sine=d=10",
            ]
            ffmpeg(*inputs, *codecs.split(), short)
            ffmpeg("-stream_loop", 6 * minutes - 1, "-i", short, "-c", "copy", path)
        reel, last = Reel(path), int(60 * minutes / fragments.SECONDS) - 10

        def make(number: int, reel: Reel = reel) -> tuple[float, float]:
            return timed(lambda: fragments.fragment(reel, number), time.process_time)

        report(f"{name}, {minutes} min: first seek, to the end", [make(last)])
        report(
            f"{name}: {fragments.SECONDS} s of playing on", [make(last + n) for n in range(1, 4)]
        )
        report(f"{name}: later seeks", [make(last - 9 * n) for n in range(1, 6)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keep the generated files here")
    parser.add_argument("--only", choices=["page", "playback"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.folder or Path(temporary)
        dataset = folder / "dataset"
        if not (dataset / "manifest.json").exists():
            random_dataset(dataset, EPISODES, TOKENS)
        for part, path in (page, dataset), (playback, folder):
            if arguments.only in (None, part.__name__):
                part(path)


if __name__ == "__main__":
    main()
