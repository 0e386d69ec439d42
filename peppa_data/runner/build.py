"""The order of the stages."""

from peppa_data.runner.driver import Options, Report, Stages, run_stages
from peppa_data.runner.steps import (
    align,
    features,
    frames,
    normalize,
    pairs,
    scan,
    shard,
    split,
    sync,
    tag,
    trim,
)
from peppa_data.storage import PlaceLike, locate

STAGES: Stages = {
    module.__name__.rpartition(".")[2]: module.run
    for module in (scan, trim, normalize, sync, align, tag, split, frames, features, shard, pairs)
}


def build(
    source: PlaceLike,
    dataset: PlaceLike,
    options: Options | None = None,
    until: str = "pairs",
) -> Report:
    """Run whatever is missing, up to and including the stage `until`."""
    names = list(STAGES)[: list(STAGES).index(until) + 1]
    stages = {name: STAGES[name] for name in names}
    return run_stages(locate(source), locate(dataset), stages, options or Options())
