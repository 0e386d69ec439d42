"""What every command that writes a dataset does before its first stage and after its last."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace

from peppa_data import __version__
from peppa_data.corrections.file import read_corrections
from peppa_data.dataset.card import card
from peppa_data.dataset.manifest import FORMAT_VERSION, Manifest
from peppa_data.dataset.rows import TABLES
from peppa_data.errors import PeppaError
from peppa_data.runner.cache import Cache, fingerprint
from peppa_data.runner.cluster import Cluster
from peppa_data.runner.executor import PATIENCE, Local
from peppa_data.runner.lock import locked
from peppa_data.runner.publish import CARD, NOTES, WORK, Publisher
from peppa_data.runner.report import LastRun, Report, report
from peppa_data.runner.run import Run
from peppa_data.runner.state import State
from peppa_data.runner.steps import features as feature_steps
from peppa_data.runner.steps import frames as frame_steps
from peppa_data.runner.steps import pairs as pair_steps
from peppa_data.runner.steps import shard as shard_steps
from peppa_data.runner.steps.tables import sketch_episodes, write_tables
from peppa_data.settings.pipeline import Pipeline, load_pipeline
from peppa_data.stages import align, features, pairs
from peppa_data.stages.scan import Listing, read_listing
from peppa_data.storage import Place, PlaceLike, locate, reading

Stages = Mapping[str, Callable[[State], None]]

_EXECUTORS = {"local": Local, "ray": Cluster}
_AHEAD: dict[str, Stages] = {
    "scan": {"features": feature_steps.start_loading},
    "align": {"frames": frame_steps.start},
    "frames": {"pairs": pair_steps.start, "features": feature_steps.start},
    "features": {"shard": shard_steps.start},
}
"""Before a stage, the later ones that can queue some of their jobs, so that no core stands idle."""


@dataclass(frozen=True)
class Options:
    """What the commands that write a dataset have in common."""

    settings: Pipeline = field(default_factory=load_pipeline)
    episodes: PlaceLike | None = None
    """The episode list."""
    jobs: int | None = None
    """Worker processes. Unset: one a core, as far as memory allows."""
    device: str = "auto"
    progress: bool = False
    """Show progress bars, and notes on missing weights, on standard error."""
    executor: str = "local"
    """`local` or `ray`."""
    timeout: float = PATIENCE
    """Seconds for which work on a file may stand still."""


def run_stages(source: Place, dataset: Place, stages: Stages, options: Options) -> Report:
    """Run some stages in order, and publish what they give."""
    with _started(source, dataset, stages, options) as (state, check_lock):
        run, fingerprints = state.run, {}
        run.stage = next(iter(stages))
        last = LastRun(state, list(stages)) if "scan" in stages else None
        if unchanged := last and last.recall():
            return unchanged
        if options.device == "cuda":
            _ = run.executor.device  # it raises now, not after hours, if there is no GPU
        run.cache.sweep()
        for name, stage in stages.items():
            run.stage = name
            for later, start in _AHEAD.get(name, {}).items():
                if later in stages:
                    start(state)
            stage(state)
            rows = [built.row for built in state.episodes]
            fingerprints[name] = fingerprint(run.fingerprint, run.problems, rows, state.listing)
        run.settle()
        if "split" not in stages:
            sketch_episodes(state, list(stages))
        previous = state.publisher.previous
        if not state.episodes and previous:
            state.notes.append(f"Nothing could be built, so {dataset} is left as it was.")
        elif previous and not previous.updating and fingerprints.items() < previous.stages.items():
            state.notes.append("Nothing has changed, so the results of later stages are kept.")
        else:
            manifest = _staged(state, fingerprints)
            check_lock()
            state.publisher.publish(manifest)
            if state.shards:
                run.cache.prune()
        outcome = report(state)
        if last and not run.worth_repeating:
            last.remember(outcome)
        return outcome


@contextmanager
def _started(
    source: Place, dataset: Place, stages: Stages, options: Options
) -> Iterator[tuple[State, Callable[[], None]]]:
    """Check all that can be checked before any long work, then hold the dataset and the workers."""
    settings = options.settings
    if options.executor not in _EXECUTORS:
        raise PeppaError(f"The executor is {' or '.join(_EXECUTORS)}, not '{options.executor}'.")
    executor = _EXECUTORS[options.executor](options.jobs, options.device, options.timeout)
    with reading():
        if not source.exists():
            raise PeppaError(f"There is no file or folder {source}.")
        Publisher(dataset).check([CARD, *(f"tables/{name}.parquet" for name in TABLES)])
        corrections = read_corrections(dataset).by_source()
    listing = _listing(locate(options.episodes)) if options.episodes else None
    if "scan" in stages and "split" in stages and settings.split.by_number and listing is None:
        raise PeppaError(
            "This pipeline splits by episode number, and the numbers need not follow the order of "
            "the files. Pass the list of episodes with --episodes FILE."
        )
    extractors = aligner = None
    notes: list[str] = []
    if "pairs" in stages:
        pairs.check_tagger(settings.pairs)
    if "features" in stages:
        extractors = features.prepare(settings.features, settings.weights)
        notes += [f"{name} is left out. {why}" for name, why in extractors.left_out.items()]
    if "align" in stages:
        aligner = align.prepare(settings.align, settings.weights)
        notes += aligner.notes
    if options.progress:
        sys.stderr.writelines(f"{note}\n" for note in notes)

    try:
        with locked(dataset / NOTES / "lock", dataset) as check_lock, closing(executor):
            run = Run(Cache(dataset.absolute() / WORK), executor, options.progress)
            given = run, Publisher(dataset), source.absolute(), settings, listing, corrections
            yield State(*given, aligner, extractors, notes), check_lock
    except OSError as error:
        raise PeppaError(
            f"Cannot write {error.filename or dataset}: {error.strerror}. Finished work is kept."
        ) from error


def _staged(state: State, fingerprints: dict[str, str]) -> Manifest:
    tables = write_tables(state, list(fingerprints))
    extractors = state.extractors.features if state.extractors else ()
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        peppa_version=__version__,
        source=str(state.source.resolve()),
        settings=state.settings.model_dump(mode="json"),
        stages=fingerprints,
        models=(state.aligner.revisions if state.aligner else {})
        | {feature.name: feature.revision for feature in extractors},
        features=tuple(feature.field for feature in extractors),
        features_left_out=state.extractors.left_out if state.extractors else {},
        features_in_int8=tuple(f.field for f in extractors if f.precision == "int8"),
        speech_removed=feature_steps.removes_speech(state),
        tables={name: table.file for name, table in tables.items()},
        shards=tuple(result.load().shard for result in state.shards),
    )
    text = card(manifest, {name: table.rows for name, table in tables.items()})
    return replace(manifest, card=state.publisher.stage_card(text))


def _listing(path: Place) -> Listing:
    try:
        return read_listing(path.read_bytes(), str(path))
    except OSError as error:
        raise PeppaError(f"Cannot read the episode list {path}: {error.strerror}.") from error
