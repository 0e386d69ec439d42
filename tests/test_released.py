"""What each release wrote still opens. The archives are never made again."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

import peppa_data
from peppa_data.corrections.file import read_corrections
from peppa_data.dataset import clip_loader, episode_loader
from peppa_data.errors import PeppaError
from peppa_data.inspection.verify import verify
from tests.series import NUMBERED, Series, peppa


@pytest.fixture
def kept(tmp_path):
    """Version 0.1.0's format 1: one demo episode with tiny frames, and two tiny runs."""
    with tarfile.open(Path(__file__).parent / "released" / "0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def test_its_dataset_opens_whole(kept):
    dataset = peppa_data.open(kept / "dataset")
    assert (dataset.manifest.format_version, verify(dataset)) == (1, [])
    assert dataset.fingerprint.startswith("f112aeda4c75b4e1")
    rows = {name: len(table) for name, table in dataset.tables.items()}
    assert rows == {
        **{"episodes": 1, "problems": 5, "cuts": 0, "cues": 18, "tokens": 100},
        **{"segments": 3, "clips": 57, "samples": 103, "pairs": 10},
    }
    assert dataset.tokens["text"][:3].tolist() == ["*music*", "hello", "friends"]
    assert [token["mid.jpg"].shape[0] for token in dataset.samples("tokens")] == [16] * 100
    first = dataset.sample("s01e04-s0000")
    shapes = [first[name].shape for name in ("flac", "mp4", "mfcc.npy")]
    assert shapes == [(214_890,), (269, 16, 32, 3), (67, 13)]
    assert sum(len(batch[0]) for batch in clip_loader(dataset, None, None)) > 20
    assert len(list(episode_loader(dataset, None))) == 1
    assert peppa("inspect", "stats", kept / "dataset").exit_code == 0


def test_a_build_takes_it_over_with_its_corrections(kept, built):
    assert read_corrections(kept / "dataset").cues[0].source == NUMBERED
    shutil.copytree(built.dataset / "work", kept / "dataset" / "work")
    series = Series(built.source, kept / "dataset")
    assert "unmatched_correction" not in {problem.reason for problem in series.build().problems}
    assert "on a beach" in " ".join(series.open().tokens["text"])
    assert verify(series.open()) == []


def test_its_checkpoints_give_the_scores_that_they_gave(kept, built):
    from peppa_data.train.commands import evaluate

    scores = evaluate(kept / "timing", dataset=kept / "dataset")
    assert [scores["precision"], scores["recall"]] == pytest.approx([0.286, 0.7], abs=0.001)
    assert evaluate(kept / "narration", ["evaluation.meteor=false"], dataset=built.dataset)[
        "finished"
    ]


def test_a_newer_format_is_neither_read_nor_built_over(kept, built):
    manifest = kept / "dataset" / "manifest.json"
    manifest.write_text(newer := json.dumps({"format_version": 2, "shards": "another shape"}))
    for use in (
        Series(built.source, manifest.parent).open,
        Series(built.source, manifest.parent).build,
    ):
        with pytest.raises(PeppaError, match=r"format version 2.*Upgrade peppa-data"):
            use()
    assert manifest.read_text() == newer


def test_a_stray_shard_is_found_in_any_folder_of_shards(kept):
    (kept / "dataset/shards/old").mkdir()
    for name in "old/a.tar", "notes.txt":
        (kept / "dataset/shards" / name).touch()
    assert [fault.file for fault in verify(peppa_data.open(kept / "dataset"))] == [
        "shards/old/a.tar"
    ]
