"""The stages of `peppa import`: annotations take the place of everything up to `tag`."""

import os
from collections.abc import Mapping
from pathlib import Path

from peppa_data.annotations.correcting import correct_cue, not_applied
from peppa_data.annotations.format import episode_id
from peppa_data.annotations.reading import Annotated
from peppa_data.corrections.cues import explain_miss
from peppa_data.corrections.cuts import unmatched
from peppa_data.corrections.file import CORRECTIONS, Corrections, same_name
from peppa_data.dataset.manifest import MANIFEST, read_manifest
from peppa_data.errors import PeppaError
from peppa_data.records import Episode, Problem, Stories, Story
from peppa_data.runner.driver import Options, Report, Stages, run_stages
from peppa_data.runner.state import State
from peppa_data.runner.steps import features, frames, pairs, scan, shard
from peppa_data.runner.steps.annotations import find_files, read_all
from peppa_data.runner.steps.placement import Placer
from peppa_data.runner.steps.split import split_episodes
from peppa_data.settings.pipeline import load_pipeline
from peppa_data.stages.split import segment_splits
from peppa_data.storage import Place, PlaceLike, Remote, locate, reading


def import_annotations(
    annotations: str | os.PathLike[str],
    dataset: PlaceLike,
    videos: PlaceLike | None = None,
    options: Options | None = None,
) -> Report:
    """Build a dataset from annotation files. Without videos it has text alone."""
    dataset = locate(dataset)
    if isinstance(locate(annotations), Remote):
        raise PeppaError(f"{annotations}: annotations are read from a disk. Copy them there first.")
    job = _Import(find_files(Path(annotations), dataset))
    stages: Stages = {"import": job.read, "split": job.split}
    if videos is not None:
        media = {"frames": frames.run, "features": features.run}
        stages = {"import": job.read, "sync": job.place, "split": job.split, **media}
    _protect(dataset, stages)
    stages = {**stages, "shard": shard.run, "pairs": pairs.run}
    source = locate(annotations if videos is None else videos)
    return run_stages(source, dataset, stages, options or Options())


def _protect(dataset: Place, stages: Stages) -> None:
    """An import replaces a dataset's contents, which must not cost anyone hours of work."""
    with reading():
        done = read_manifest(dataset).stages if (dataset / MANIFEST).exists() else {}
    if "scan" in done:
        raise PeppaError(
            f"{dataset} was made by `peppa build`, and would be replaced. Name another folder."
        )
    if "frames" in done and "frames" not in stages:
        raise PeppaError(
            f"{dataset} has frames and sound, which an import without videos would remove. "
            "Pass --videos SOURCE again, or name another folder."
        )


class _Import:
    """Every dictionary is keyed by the name of an annotation file."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self._files = files
        self._read: dict[str, Annotated] = {}
        self._placed: dict[str, tuple[str, Story]] = {}
        """Each story with its source: the video or, with none, the annotation file."""
        self._corrections: dict[str, Corrections] = {}
        """Those that name the annotation file, where others name a video."""

    def read(self, state: State) -> None:
        self._read = read_all(state, self._files)
        self._placed = {name: (name, own.story) for name, own in self._read.items()}
        for name in self._files:
            self._corrections[name] = state.all_corrections.pop(same_name(name), Corrections())

    def place(self, state: State) -> None:
        scan.run(state)
        self._placed = Placer(state, self._read).run()

    def split(self, state: State) -> None:
        if not state.sources:  # where there are videos, `scan` has said this
            why = "There is no such file among the annotations."
            state.run.report(unmatched(why, name) for name in state.all_corrections)
        sources: dict[str, dict[str, Story]] = {}
        for name, (source, story) in sorted(self._placed.items(), key=lambda p: p[1][1].start):
            if source not in state.run.failed:
                own = self._corrections[name]
                if own.offsets:
                    why = "An offset needs --videos, and the video as its `source`."
                    state.run.report([not_applied(why)], name)
                sources.setdefault(source, {}).update(_corrected(state, name, {name: story}, own))
        named = [
            (source, story, self._read[name].episode)
            for source, stories in sources.items()
            for name, story in _corrected(state, source, stories, state.corrections(source)).items()
        ]
        _choose_splits(state, [episode for *_, episode in named])
        split_episodes(state, named, state.settings.split)


def _corrected(
    state: State, source: str, stories: Mapping[str, Story], corrections: Corrections
) -> dict[str, Story]:
    """A source's stories, given in order, with its corrections applied."""
    kept = dict(stories)
    problems: list[Problem] = []
    for entry in corrections.cues:
        results = {name: done for name in kept if (done := correct_cue(kept[name], entry))}
        for name, (story, own) in results.items():
            kept[name] = story
            problems += own
        if not results:
            problems.append(unmatched(explain_miss(Stories(tuple(kept.values())), entry)))
    if corrections.cuts:
        problems.append(not_applied("An import cuts nothing. Exclude the cues instead."))
    problems += [
        unmatched(f"There is no part {entry.part}: the file has {len(stories)}.")
        for entry in corrections.episodes
        if (entry.part or 0) > len(stories)
    ]
    for part, name in enumerate(stories, 1):
        verdicts = [entry.exclude for entry in corrections.episodes if entry.part in (None, part)]
        if verdicts and verdicts[-1]:
            problems.append(Problem("excluded", f"{name} is excluded in {CORRECTIONS}."))
            del kept[name]
    state.run.report(problems, source)
    return kept


def _choose_splits(state: State, episodes: list[Episode]) -> None:
    """The authors' own episodes get the papers' splits, unless the settings say anything else."""
    chosen = state.settings.split
    if not episodes or chosen.model_fields_set & {"dialog", "narration"}:
        return
    papers = load_pipeline("peppa").split
    if all(e.id == episode_id(e.number or 0) and segment_splits(e, papers) for e in episodes):
        split = chosen.model_copy(update={"dialog": papers.dialog, "narration": papers.narration})
        state.settings = state.settings.model_copy(update={"split": split})
        state.notes.append("Dialog and narration are split by the papers' episode numbers.")
    else:
        state.notes.append("Dialog and narration are split by hash: not all are the papers' own.")
