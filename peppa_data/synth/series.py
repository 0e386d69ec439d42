"""Generate a series: videos, subtitles, an episode list and the ground truth."""

import csv
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import accumulate, chain
from pathlib import Path

import numpy as np

from peppa_data.errors import PeppaError
from peppa_data.media.write import write_video
from peppa_data.synth.animation import FRAME_RATE, animate
from peppa_data.synth.art.pen import SCREEN
from peppa_data.synth.folder import check, staged
from peppa_data.synth.release import SEASON, Release, air_date, plan_releases
from peppa_data.synth.script import write_screenplay
from peppa_data.synth.soundtrack import perform
from peppa_data.synth.subtitles import choose_labelled, write_subtitles
from peppa_data.synth.truth import describe
from peppa_data.synth.voices import RATE, load_voices
from peppa_data.synth.world import dice

EPISODE_LIST = "episodes.csv"
MAX_EPISODES = 99 * SEASON
"""As many as names of the form S01E01 can number."""


def generate(
    folder: str | os.PathLike[str],
    episodes: int,
    seed: int = 0,
    *,
    raw: bool = False,
    jobs: int = 1,
    progress: Callable[[], None] | None = None,
) -> None:
    """Write the first `episodes` episodes of the series `seed` into `folder`.

    `raw` gives the same episodes as a collector finds them: some two to a file, at varying
    volumes, with subtitles out of sync and few narrator labels. `progress` is called once an
    episode. A series generated there earlier is replaced, and no other file is touched.
    """
    if not 1 <= episodes <= MAX_EPISODES:
        raise PeppaError(f"The number of episodes must be 1 to {MAX_EPISODES}, not {episodes}.")
    if jobs < 1:
        raise PeppaError(f"The number of jobs must be at least 1, not {jobs}.")
    screenplays = [write_screenplay(seed, number) for number in range(1, episodes + 1)]
    publish(Path(folder), plan_releases(screenplays, raw=raw), jobs, progress)


def publish(
    folder: Path, releases: list[Release], jobs: int = 1, progress: Callable[[], None] | None = None
) -> None:
    """Write the files of `releases`: all of them, or none if anything fails."""
    names = [name for each in releases for name in (each.video, each.subtitles, each.truth)]
    names.append(EPISODE_LIST)
    try:
        check(folder, names)
        load_voices()
        # Threads share one copy of the voices; synthesis and encoding release the interpreter.
        with staged(folder, names) as paths, ThreadPoolExecutor(jobs) as pool:
            _write_list(paths[EPISODE_LIST], releases)
            tasks = {pool.submit(_produce, release, paths): release for release in releases}
            try:
                for task in as_completed(tasks):
                    task.result()
                    for _ in tasks[task].screenplays:
                        if progress:
                            progress()
            finally:
                pool.shutdown(cancel_futures=True)
    except OSError as error:
        raise PeppaError(f"The series cannot be written to {folder}: {error}") from error


def _produce(release: Release, paths: dict[str, Path]) -> None:
    parts = [perform(screenplay) for screenplay in release.screenplays]
    *starts, length = accumulate((part.length for part in parts), initial=0.0)
    placed = list(zip(starts, parts, strict=True))
    write_video(
        paths[release.video],
        chain.from_iterable(map(animate, parts)),
        np.concatenate([part.wave for part in parts]) * np.float32(10 ** (release.gain_db / 20)),
        size=SCREEN,
        frame_rate=FRAME_RATE,
        sample_rate=RATE,
    )

    events = [event.delayed(at) for at, part in placed for event in part.events]
    labelled: list[bool] = []
    for part in parts:
        chosen = choose_labelled(part, raw=release.raw)
        labelled += [index in chosen for index in range(len(part.events))]
    clock = release.clock([at + shot.start for at, part in placed for shot in part.shots])
    rng = dice(*release.key, "subtitles")
    subtitles = write_subtitles(events, labelled, length, release.style, clock, rng)
    paths[release.subtitles].write_bytes(subtitles)
    paths[release.truth].write_bytes(describe(release, placed, labelled, clock).encode())


def _write_list(path: Path, releases: list[Release]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["number", "title", "plot", "air_date", "path"])
        table.writerows(
            [play.number, play.title, play.plot, air_date(play.number), release.video]
            for release in releases
            for play in release.screenplays
        )
