"""The paper's tables, for any set of runs."""

from collections.abc import Sequence
from pathlib import Path

from peppa_data.train.grounding.pooled import MEASURES, Condition, pool
from peppa_data.train.run import Run
from peppa_data.train.tables import markdown_table

_PAIRS = {
    "All": ("all", 0.5),
    "Nouns": ("by_pos/NOUN", 0.5),
    "Verbs": ("by_pos/VERB", 0.5),
    "Adjectives": ("by_pos/ADJ", 0.5),
    "r with length, trials": ("length_correlation/trials", 0.0),
    "r with length, words": ("length_correlation/words", 0.0),
}
_TABLES = {
    "Test narration": ("narration/test", MEASURES),
    "Validation narration": ("narration/val", MEASURES),
    "Validation dialog": ("dialog/val", MEASURES),
    "Minimal pairs, test narration": ("narration/test/minimal_pairs", _PAIRS),
    "Minimal pairs, validation narration": ("narration/val/minimal_pairs", _PAIRS),
}


def compare(runs: Sequence[Run], figures: Path) -> str:
    from peppa_data.train.grounding.figures import draw  # only this needs Matplotlib

    pooled = pool(runs)
    parts = [
        "# Grounding",
        "Each cell is a mean ± its deviation, over all resamples of all seeds. "
        "A dash means too few clips; metrics.json says how many.",
        markdown_table(
            ("Condition", "Runs", "Audio", "Video", "Jitter"), [_describe(c) for c in pooled]
        ),
    ]
    for title, (split, columns) in _TABLES.items():
        rows = [
            [c.name, *(_cell(c, f"{split}/{path}") for path, _ in columns.values())] for c in pooled
        ]
        rows.append(["chance", *(f"{chance:.2f}" for _, chance in columns.values())])
        parts += [f"## {title}", markdown_table(("Condition", *columns), rows)]
    if names := draw(pooled, figures):
        parts += ["## Figures", "\n".join(f"![{Path(name).stem}]({name})" for name in names)]
    return "\n\n".join(parts)


def _describe(condition: Condition) -> list[object]:
    settings = condition.settings
    encoders = (
        f"{e.encoder}, {'pretrained' if e.pretrained else 'random'}{', frozen' * e.frozen}"
        for e in (settings.audio, settings.video)
    )
    return [condition.name, len(condition.runs), *encoders, "yes" if settings.jitter else "no"]


def _cell(condition: Condition, path: str) -> str:
    draws = condition.pooled(path)
    return f"{draws.mean():.2f} ± {draws.std():.2f}" if len(draws) else "-"
