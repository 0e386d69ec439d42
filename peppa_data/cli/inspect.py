"""`peppa inspect`: looks at a dataset or a subtitle file."""

import io
import re
from operator import itemgetter
from pathlib import Path
from typing import Any

import click

import peppa_data
from peppa_data.cli.options import dataset_argument, pipeline_option
from peppa_data.cli.output import as_json, count, plain, say, say_json, say_table
from peppa_data.errors import PeppaError
from peppa_data.storage import Place

_SHEET_FORMATS = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG"}


@click.group()
def inspect() -> None:
    """Look at a dataset or a subtitle file."""


@inspect.command()
@dataset_argument
@as_json
def stats(dataset: Place, as_json: bool) -> None:
    """Sizes, splits, alignment quality and problems."""
    from peppa_data.inspection.stats import statistics

    found = statistics(peppa_data.open(dataset))
    if as_json:
        return say_json(found)
    say_table(((key.replace("_", " "), v) for key, v in found.items() if _is_single(v)), indent=0)
    for heading, value in found.items():
        if value and not _is_single(value):
            say(f"\n{heading.replace('_', ' ').capitalize()}")
            if isinstance(value, dict):
                say_table((key.replace("_", " "), item) for key, item in value.items())
            else:
                say_table([[k.replace("_", " ") for k in value[0]], *(r.values() for r in value)])


def _is_single(value: object) -> bool:
    return not isinstance(value, dict | list)


@inspect.command()
@dataset_argument
@click.argument("name", metavar="[EPISODE]", required=False)
@click.option("--words", is_flag=True, help="List each token's times and confidence too.")
@as_json
def episode(dataset: Place, name: str | None, words: bool, as_json: bool) -> None:
    """An episode's transcript, with times, cuts and narration.

    EPISODE is an id, a number or a title. Without it, the episodes are listed.
    """
    from peppa_data.inspection.tables import records
    from peppa_data.inspection.transcript import transcript

    opened = peppa_data.open(dataset)
    if name is None:
        rows = records(opened.episodes)
        columns = ["episode", "number", "title", "split", "source"]
        return (
            say_json(rows) if as_json else say_table([columns, *map(itemgetter(*columns), rows)], 0)
        )
    found = transcript(opened, name)
    if as_json:
        return say_json(found)
    say("  ".join(filter(None, (found["episode"], found["title"]))))
    say(f"{found['source']}, {_span(found)}, {found['split']}\n")
    # A source may hold other episodes, whose cuts do not touch this one.
    near = [
        c for c in found["cuts"] if c["start"] < found["end"] + 2 and c["end"] > found["start"] - 2
    ]
    for row in sorted([*near, *found["cues"]], key=itemgetter("start")):
        if "text" not in row:
            say(f"{_span(row):>17}       -- {row['kind']}, cut --")
            continue
        who = "NARRATOR" if row["narrator"] else row["speaker"]
        text = " ".join(row["text"].split())
        say(f"{_span(row):>17} {row['place']:>5} {f'{who}: ' if who else ''}{text}")
        for token in row["tokens"] if words else ():
            sure = f"{token['confidence']:.2f}" if token["aligned"] else "estimated"
            say(f"{'':26}{_span(token)}  {token['text']}  {sure}  {token['key']}")
    for problem in found["problems"]:
        say(f"\n{problem['reason']}: {problem['detail']}")


@inspect.command()
@dataset_argument
@click.argument("words", metavar="WORD...", nargs=-1, required=True)
@click.option(
    "--sheet",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write their frames as a contact sheet, to a new .jpg or .png file.",
)
@as_json
def search(dataset: Place, words: tuple[str, ...], sheet: Path | None, as_json: bool) -> None:
    """Every occurrence of a word or phrase, in context."""
    from peppa_data.inspection.samples import MOST_ON_SHEET, Samples
    from peppa_data.inspection.search import Index

    if sheet and sheet.suffix.lower() not in _SHEET_FORMATS:
        raise PeppaError(f"--sheet {sheet}: the name must end in .jpg or .png.")
    opened = peppa_data.open(dataset)
    opened.table("tokens")  # says so if the build has not come that far
    index = Index(opened)
    hits = index.describe(index.find(" ".join(words)))
    if sheet and hits:
        count_shown = min(len(hits), MOST_ON_SHEET)
        shown = [hits[n * len(hits) // count_shown] for n in range(count_shown)]
        captions = [f"{hit['episode']}  {_clock(hit['start'])}" for hit in shown]
        data = io.BytesIO()
        Samples(opened).contact_sheet(shown, captions).save(
            data, _SHEET_FORMATS[sheet.suffix.lower()]
        )
        _write_new(sheet, data.getvalue())
        click.echo(plain(f"{sheet}: {len(shown)} of {count(len(hits), 'frame')}"), err=True)
    if as_json:
        return say_json(hits)
    keys, before = (max((len(hit[name]) for hit in hits), default=0) for name in ("key", "before"))
    say(
        "\n".join(
            f"{hit['key']:{keys}} {_clock(hit['start']):>8} {'N' if hit['narrator'] else ' '} "
            f"{hit['before']:>{before}} [{hit['match']}] {hit['after']}"
            for hit in hits
        )
    )
    episodes = len({hit["episode"] for hit in hits})
    narrated = sum(hit["narrator"] for hit in hits)
    say(
        f"{count(len(hits), 'occurrence')} in {count(episodes, 'episode')}, "
        f"{narrated:,} in narration (N)"
    )


@inspect.command()
@dataset_argument
@click.argument("key")
@click.option(
    "--save",
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write each field there as a file.",
)
@as_json
def sample(dataset: Place, key: str, save: Path | None, as_json: bool) -> None:
    """The fields of one token's or segment's sample."""
    from peppa_data.inspection.samples import Samples

    samples = Samples(peppa_data.open(dataset))
    found = samples.describe(key)
    if save:
        for name, data in samples.fields(key).items():
            _write_new(save / re.sub(r"[^\w.-]", "_", f"{key}.{name}"), data)
    if as_json:
        return say_json(found)
    tokens = found["json"].pop("tokens", [])
    say_table([("shard", found["shard"]), *((k, str(v)) for k, v in found["json"].items())], 0)
    if found["fields"]:
        say("\nFields")
        say_table(
            (f["name"], f["bytes"], "bytes", f["type"], " x ".join(map(str, f["shape"])))
            for f in found["fields"]
        )
    if tokens:
        say("\nTokens")
        columns = ["key", "text", "start", "end", "aligned", "confidence"]
        say_table([columns, *map(itemgetter(*columns), tokens)])


@inspect.command()
@dataset_argument
@click.option("--reason", help="Only those with this reason.")
@as_json
def problems(dataset: Place, reason: str | None, as_json: bool) -> None:
    """Everything that the build skipped or doubted, by reason."""
    from peppa_data.inspection.tables import records

    rows = peppa_data.open(dataset).problems
    found = rows if reason is None else rows[rows["reason"] == reason]
    if as_json:
        return say_json(records(found))
    for name, own in found.groupby("reason"):
        say(f"{name} ({len(own):,})")
        for row in records(own):
            say(f"  {': '.join(filter(None, (row['source'], row['detail'])))}")
    say(f"{dataset}: {count(len(found), 'problem')}")
    if len(rows) and not len(found):
        say(f"The reasons here are {', '.join(sorted(set(rows['reason'])))}.")


def _clock(seconds: float) -> str:
    minutes, hundredths = divmod(round(abs(seconds) * 100), 6000)
    return f"{'-' * (seconds < 0)}{minutes}:{hundredths / 100:05.2f}"


def _span(row: dict[str, Any]) -> str:
    return f"{_clock(row['start'])}-{_clock(row['end'])}"


def _write_new(path: Path, data: bytes) -> None:
    try:
        if path.exists() and path.read_bytes() != data:
            raise PeppaError(
                f"{path} exists and would be replaced. Remove it, or give another name."
            )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        raise PeppaError(f"Cannot write {path}: {error.strerror}.") from error


@inspect.command()
@dataset_argument
@as_json
def verify(dataset: Place, as_json: bool) -> None:
    """Check every file, and the tables against the shards."""
    from peppa_data.inspection.verify import verify

    faults = verify(peppa_data.open(dataset))
    if as_json:
        say_json({"ok": not faults, "faults": [{"file": f.file, "fault": f.fault} for f in faults]})
    else:
        for fault in faults:
            say(f"{fault.file}: {fault.fault}")
        say(f"{dataset}: {count(len(faults), 'fault')}")
    raise SystemExit(1 if faults else 0)


@inspect.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@pipeline_option
@click.option(
    "--fps",
    type=click.FloatRange(min=1),
    help="The video's frame rate, for a MicroDVD file that does not state it.",
)
@as_json
def subtitles(file: Path, pipeline: str, fps: float | None, as_json: bool) -> None:
    """Show how a subtitle file is read and normalized."""
    from peppa_data.settings.pipeline import load_pipeline
    from peppa_data.stages.normalize import describe
    from peppa_data.text.subtitles import MAX_BYTES, read_subtitles

    with file.open("rb") as opened:
        read = read_subtitles(opened.read(MAX_BYTES + 1), str(file), fps)
    cues = describe(read, load_pipeline(pipeline).normalize)
    if as_json:
        return say_json(cues)
    for cue in cues:
        speaker = f"  ({cue['speaker']})" if cue["speaker"] else ""
        say(f"{cue['place']}  {cue['start']:.3f} - {cue['end']:.3f}{speaker}")
        say(f"    {' / '.join(cue['text'].splitlines())}")
        note = f"[{cue['note'].replace('_', ' ')}]" if cue["note"] else ""
        say(f"  = {' '.join(token['text'] for token in cue['tokens'])} {note}".rstrip())
