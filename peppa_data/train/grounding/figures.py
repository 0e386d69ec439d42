"""The paper's figures, for any set of runs. One with no scores to show is left out."""

from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from peppa_data.train.grounding.metrics import CANDIDATES, Values
from peppa_data.train.grounding.pooled import MEASURES, Condition

Conditions = Sequence[Condition]


def draw(conditions: Conditions, folder: Path) -> list[str]:
    """Write the figures, and give their files' names."""
    plots: dict[str, Callable[[Figure, Conditions], None]] = {
        "recall-at-n.png": _recall_at_n,
        "conditions.png": _ablations,
        "triplets-by-length.png": _by_length,
        "words.png": _words,
    }
    names = []
    for name, plot in plots.items():
        figure = Figure(layout="constrained")
        plot(figure, conditions)
        if any(axes.has_data() for axes in figure.axes):
            figure.savefig(folder / name, dpi=120)
            names.append(name)
    return names


def _recall_at_n(figure: Figure, conditions: Conditions) -> None:
    figure.set_size_inches(10, 4.5)
    for axes, type in zip(figure.subplots(1, 2, sharey=True), ("fixed", "jitter"), strict=True):
        axes.set(title=f"Test narration, {type}", xlabel="N", ylabel="recall@N", ylim=(0, 1))
        _curves(axes, conditions, f"narration/test/recall/{type}", lambda n: n / CANDIDATES)


def _by_length(figure: Figure, conditions: Conditions) -> None:
    axes = figure.subplots()
    axes.set(title="Validation narration", xlabel="seconds, rounded up", ylabel="triplet accuracy")
    _curves(axes, conditions, "narration/val/triplets/by_seconds", lambda _: 0.5)


def _ablations(figure: Figure, conditions: Conditions) -> None:
    """A box for each run, so that a seed that failed to learn shows."""
    figure.set_size_inches(13, 2 + 0.5 * sum(0.6 + len(c.runs) / 3 for c in conditions))
    panels = zip(
        figure.subplots(2, 3, sharey=True).flat,
        product(("dialog", "narration"), MEASURES.items()),
        strict=True,
    )
    for axes, (kind, (title, (path, chance))) in panels:
        axes.set_title(f"Validation {kind}: {title.lower()}")
        _boxes(axes, {c.name: c.each(f"{kind}/val/{path}") for c in conditions}, chance)


def _words(figure: Figure, conditions: Conditions) -> None:
    """Each frequent word, for the condition that does best on minimal pairs, as in the paper."""
    path = "narration/val/minimal_pairs"
    if not (able := [c for c in conditions if c.below(f"{path}/by_word")]):
        return
    best = max(able, key=lambda c: c.pooled(f"{path}/all").mean())
    tags = sorted({name.partition("/")[0] for name in best.below(f"{path}/by_word")})
    figure.suptitle(f"Minimal pairs, validation narration: {best.name}")
    most = 0
    for axes, tag in zip(figure.subplots(1, len(tags), squeeze=False).flat, tags, strict=True):
        words = f"{path}/by_word/{tag}"
        draws = {word: best.pooled(f"{words}/{word}") for word in best.below(words)}
        ranked = sorted(draws, key=lambda word: -draws[word].mean())
        axes.set(title=tag, xlabel="accuracy")
        _boxes(axes, {word: [draws[word]] for word in ranked}, 0.5)
        most = max(most, len(ranked))
    figure.set_size_inches(1 + 4.5 * len(tags), 1.5 + 0.22 * most)


def _curves(axes: Axes, conditions: Conditions, path: str, chance: Callable[[int], float]) -> None:
    """The scores under `path`, whose names are numbers, with their deviations."""
    places: list[int] = []
    for condition in conditions:
        if own := sorted(map(int, condition.below(path))):
            draws = [condition.pooled(f"{path}/{place}") for place in own]
            means, deviations = [d.mean() for d in draws], [d.std() for d in draws]
            axes.errorbar(own, means, deviations, marker="o", capsize=3, label=condition.name)
            places = sorted({*places, *own})
    if places:
        axes.plot(places, [*map(chance, places)], ":", color="grey", label="chance")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.legend(fontsize="small")


def _boxes(axes: Axes, rows: dict[str, list[Values]], chance: float) -> None:
    """Each row's boxes side by side, with the first row on top."""
    for row, boxes in enumerate(rows.values()):
        if boxes:
            places = row + 0.8 * ((np.arange(len(boxes)) + 0.5) / len(boxes) - 0.5)
            axes.boxplot(
                boxes,
                positions=places,
                orientation="horizontal",
                widths=0.6 / len(boxes),
                showfliers=False,
                manage_ticks=False,
            )
    if axes.has_data():
        axes.axvline(chance, linestyle=":", color="grey")
    else:
        axes.text(0.5, 0.5, "too few clips", ha="center", transform=axes.transAxes)
    axes.set_yticks(range(len(rows)), list(rows))
    axes.set(xlim=(0, 1.02), ylim=(len(rows) - 0.5, -0.5))
