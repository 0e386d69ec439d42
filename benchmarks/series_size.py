"""CPU time of the loaders and of the commands that decode no video, by the size of the series.

    python -m benchmarks.series_size [--episodes 200 2000] [--only PART...] [--folder FOLDER]

An episode has about 600 tokens. Each figure is one run, and a command's includes its start and its
workers.
"""

import argparse
import io
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import av
import numpy as np
import psutil
import soundfile

import peppa_data
from peppa_data.dataset import loaders
from peppa_data.export.folder import export
from peppa_data.inspection.search import Index
from peppa_data.inspection.stats import statistics
from peppa_data.media.mp4 import write_mp4
from peppa_data.settings.pipeline import load_pipeline
from peppa_data.stages.scan import scan as pair_files
from peppa_data.stages.shard.samples import EpisodeMedia
from peppa_data.synth.release import episode_id
from peppa_data.synth.script import write_screenplay
from peppa_data.synth.world import NARRATOR
from tests.annotation_files import annotation, save
from tests.browser import reviewing
from tests.generated_dataset import WORDS, random_dataset
from tests.videos import beeps, numbered

TOKENS = 620
BATCHES = 50

Times = Iterator[tuple[str, float]]


def finished_children() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def command(*words: object) -> float:
    before = finished_children()
    line = [sys.executable, "-m", "peppa_data", *map(str, words)]
    subprocess.run(line, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return finished_children() - before


def call(action: Callable[[], object]) -> float:
    before = time.process_time()
    action()
    return time.process_time() - before


def generated(folder: Path, episodes: int) -> Path:
    """Every segment holds the same silence and the same tiny video, so decoding costs little."""
    dataset = folder / "generated"
    if not (dataset / "manifest.json").exists():
        flac, mp4 = io.BytesIO(), io.BytesIO()
        soundfile.write(flac, np.zeros(60 * 16_000), 16_000, format="FLAC")
        black = av.VideoFrame.from_ndarray(np.zeros((24, 32, 3), np.uint8))
        write_mp4(mp4, (black.reformat(format="yuv420p") for _ in range(600)), 10, master=False)
        fields = {"flac": flac.getvalue(), "mp4": mp4.getvalue()}
        features = {"mfcc": np.zeros((3 * TOKENS, 13), np.float32)}
        media = EpisodeMedia(segment=lambda _: fields, features=features)
        random_dataset(dataset, episodes, TOKENS * episodes, media)
    return dataset


def lines(number: int) -> Iterator[tuple]:
    """Three scripts of the synthetic series, as `annotation` takes them."""
    start = 10
    for seed in range(3):
        for shot in write_screenplay(seed, number).shots:
            for line in *shot.narration, *shot.dialog:
                words = [word.strip(".,!?:").lower() for word in line.text.split()]
                timed = [(w, start + 0.35 * n, start + 0.35 * (n + 1)) for n, w in enumerate(words)]
                yield line.speaker == NARRATOR, line.speaker, line.text, start, start + 5, timed
                start += 5


def imported(folder: Path, episodes: int) -> Times:
    for number in range(1, episodes + 1):
        content = annotation(number, lines(number), f"Story {number}")
        save(folder / "annotations" / f"ep_{number}.json", content)
    listing = folder / "episodes.csv"
    listing.write_text("".join(f"{n};Story {n};{n}.mp4\n" for n in range(1, episodes + 1)))
    with tempfile.TemporaryDirectory(dir=folder) as dataset:
        words = "import", folder / "annotations", "-o", dataset, "--episodes", listing, "--jobs", 1
        yield "import", command(*words)
        yield "import again", command(*words)


def scan(folder: Path, episodes: int) -> Times:
    video = numbered(folder / "video.mp4", 1, *beeps(1, 0.5)).read_bytes()
    source = folder / "source"
    source.mkdir(exist_ok=True)
    for number in range(1, episodes + 1):
        stem = f"{episode_id(number)} - Story {number}"
        # An empty box at the end gives each video another checksum.
        (source / f"{stem}.mp4").write_bytes(video + b"\0\0\0\x0cfree" + number.to_bytes(4))
        (source / f"{stem}.en.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nHello.\n")
    with tempfile.TemporaryDirectory(dir=folder) as dataset:
        yield "scan", command("scan", source, "-o", dataset, "--jobs", 1)
    names, settings = [path.name for path in source.iterdir()], load_pipeline("default").scan
    yield "scan() on the names alone", call(lambda: pair_files(names, settings))


def subtitles(folder: Path, episodes: int) -> Times:
    """One file, with ten cues for each episode."""
    texts = (text for number in range(1, episodes + 1) for _, _, text, *_ in lines(number))
    with (file := folder / "subtitles.srt").open("w") as opened:
        for place, text in enumerate(islice(texts, 10 * episodes), 1):
            clock = time.strftime("%H:%M:%S", time.gmtime(3 * place))
            opened.write(f"{place}\n{clock},000 --> {clock},900\n{text}\n\n")
    yield "inspect subtitles, 10 cues an episode", command("inspect", "subtitles", file, "--json")


def inspect(folder: Path, episodes: int) -> Times:
    dataset = generated(folder, episodes)
    searches = ["search", WORDS[0]], ["search", WORDS[500]]
    others = ["episode", "e001"], ["sample", "e001-s0001"], ["problems"]
    for name, *rest in ["stats"], *searches, *others:
        yield " ".join(["inspect", name, *rest]), command("inspect", name, dataset, *rest)
    yield "statistics()", call(lambda: statistics(peppa_data.open(dataset)))
    yield "Index().find()", call(lambda: Index(peppa_data.open(dataset)).find(WORDS[0]))
    with reviewing(dataset) as (_, server):
        yield "review prints its address", sum(psutil.Process(server.pid).cpu_times()[:2])


def exported(folder: Path, episodes: int) -> Times:
    dataset = generated(folder, episodes)
    with tempfile.TemporaryDirectory(dir=folder) as target:
        yield "export", command("export", dataset, "-o", target)
    with tempfile.TemporaryDirectory(dir=folder) as target:
        opened = peppa_data.open(dataset)
        yield "export(), vtt alone", call(lambda: export(opened, Path(target), ["vtt"]))


def loading(folder: Path, episodes: int) -> Times:
    dataset = generated(folder, episodes)
    words = peppa_data.open(dataset).tokens.query("narrator")
    for name, make in {
        "clip_loader, fixed": partial(loaders.clip_loader, dataset),
        "clip_loader, jitter": partial(loaders.clip_loader, dataset, type="jitter"),
        "span_loader, narrated words": partial(loaders.span_loader, dataset, words),
        "pair_loader": partial(loaders.pair_loader, dataset),
        "episode_loader": partial(loaders.episode_loader, dataset, batch_size=2),
        "narration_loader": partial(loaders.narration_loader, dataset),
    }.items():
        before = time.process_time()
        next(batches := iter(make(shuffle=True)))
        yield f"{name}: first batch", time.process_time() - before
        yield f"{name}: {BATCHES} more", call(partial(list, islice(batches, BATCHES)))


PARTS = {
    "inspect": inspect,
    "subtitles": subtitles,
    "scan": scan,
    "loaders": loading,
    "export": exported,
    "import": imported,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, nargs="+", default=[200, 2000])
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--folder", type=Path, help="keep the generated files here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for part in arguments.only:
            for episodes in arguments.episodes:
                folder = (arguments.folder or Path(temporary)) / str(episodes)
                folder.mkdir(parents=True, exist_ok=True)
                for name, seconds in PARTS[part](folder, episodes):
                    print(f"{name:44} {episodes:6,} episodes {seconds:7.2f} s CPU", flush=True)


if __name__ == "__main__":
    main()
