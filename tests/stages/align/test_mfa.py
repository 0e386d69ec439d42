import shutil
import sys
import wave
import zipfile

import numpy as np
import pytest

from peppa_data.errors import PeppaError, SourceError
from peppa_data.records import SAMPLE_RATE
from peppa_data.settings.align import AlignSettings
from peppa_data.speech.lexicon import pronounce
from peppa_data.stages.align import align, mfa, mfa_install, prepare
from tests.stages.align.scenes import (
    check,
    demo_lines,
    dialog,
    one_story,
    reworded,
    run,
    spans,
    words_of,
)

# Stands in for MFA where it has to misbehave: it gives each word 0.1 s, and skips utterance 1.
FORGETFUL = """
import json, pathlib, sys
if sys.argv[1] == "version":
    sys.exit(print("3.4.2"))
corpus, out = pathlib.Path(sys.argv[2]), pathlib.Path(sys.argv[5])
for lab in corpus.glob("*/u[!1].lab"):
    entries = [[n / 10, (n + 1) / 10, word] for n, word in enumerate(lab.read_text().split())]
    path = out / lab.relative_to(corpus).with_suffix(".json")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"tiers": {"words": {"entries": entries}}}))
"""
MFA = AlignSettings(backend="mfa", ctc=False)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Makes a script the only `mfa`, beside models that are saved as MFA downloads them."""
    models = tmp_path / "pretrained_models"
    for kind in ("acoustic", "dictionary"):
        (models / kind).mkdir(parents=True)
    with zipfile.ZipFile(models / "acoustic/english_us_arpa.zip", "w") as archive:
        archive.writestr("meta.json", "{}")
    (models / "dictionary/english_us_arpa.dict").write_text("the\t0.9\tDH AH0\n")
    monkeypatch.setenv("MFA_ROOT_DIR", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))

    def write(script):
        (tmp_path / "mfa").write_text(f"#!{sys.executable}\n{script}")
        (tmp_path / "mfa").chmod(0o755)

    return write


def test_a_missing_program_is_an_error_with_the_install_command(install):
    with pytest.raises(PeppaError, match=r"not on PATH.*conda-forge"):
        prepare(MFA, None)


@pytest.mark.parametrize(
    ("key", "kind"), [("mfa_model", "acoustic"), ("mfa_dictionary", "dictionary")]
)
def test_a_missing_model_is_an_error_with_the_download_command(install, key, kind):
    install(FORGETFUL)
    with pytest.raises(PeppaError, match=f"mfa model download {kind} english_mfa"):
        prepare(MFA.model_copy(update={key: "english_mfa"}), None)


def test_another_major_version_is_refused(install):
    install("print('2.2.17')")
    with pytest.raises(PeppaError, match=r"2\.2\.17, and version 3 is needed"):
        prepare(MFA, None)


def test_an_utterance_that_mfa_leaves_out_is_noticed(install):
    install(FORGETFUL)
    found, problems = run(*dialog()[:2], MFA)
    assert [all(token.aligned for token in cue.tokens) for cue in found] == [True, False, True]
    assert np.diff(spans(found[0], found[2])) == pytest.approx(0.1, abs=1e-3)
    assert [(p.reason, "MFA returned no" in p.detail) for p in problems] == [
        ("unaligned_cue", True)
    ]


def test_a_crash_is_reported_with_mfas_last_words(install):
    install("import sys\nprint('3.3.9')\nsys.exit('no space left' if len(sys.argv) > 2 else 0)")
    with pytest.raises(SourceError, match="no space left"):
        run(*dialog(1)[:2], MFA)


def test_names_get_the_dictionarys_phones_and_sounds_get_noise(tmp_path):
    path = tmp_path / "words.dict"
    path.write_text("the\t0.9 0.1 1.0 1.0\tDH AH0\nwill\tW IH1 L\nbit\tB IH0 T\n")
    words = [("word", "the"), ("word", "wibble"), ("word", "zog"), ("sound", "*the*")]
    labels = {key: f"w{number}" for number, key in enumerate(words)}
    lines = "".join(mfa._entries(labels, mfa_install.Install("", "", "", str(path)))).splitlines()
    assert lines[:2] == ["w0\t0.9 0.1 1.0 1.0\tDH AH0", "w1\tW IH1 B AH0 L"]
    assert lines[-2:] == ["w2\tspn", "w3\tspn"]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Settings for a small monophone model that the real MFA trains on the demo's lines."""
    if not (program := shutil.which("mfa")):
        pytest.skip("`mfa` is not on PATH: see docs/development.md")
    folder = tmp_path_factory.mktemp("mfa")
    (corpus := folder / "corpus/all").mkdir(parents=True)
    vocabulary = set()
    for number, (audio, lines) in enumerate(demo_lines()):
        for index, line in enumerate(lines):
            words = [word["text"].lower() for word in line["words"]]
            vocabulary.update(words)
            start, end = (round(t * SAMPLE_RATE) for t in (line["start"] - 0.2, line["end"] + 0.2))
            sound = audio[start:end]
            if index % 2:  # with no examples, the noise phone fits speech better than the others do
                burst = np.random.default_rng(index).normal(0, 0.05, 6400)
                sound, words = np.concatenate([sound, burst, sound[-3200:]]), [*words, "noisy"]
            (corpus / f"{number}x{index}.lab").write_text(" ".join(words))
            with wave.open(str(corpus / f"{number}x{index}.wav"), "wb") as file:
                file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
                file.writeframes((sound * 32000).astype("<i2").tobytes())
    entries = (f"{word}\t{' '.join(pronounce(word)[0])}\n" for word in sorted(vocabulary))
    (folder / "demo.dict").write_text("".join(entries) + "noisy\tspn\n")
    (folder / "train.yaml").write_text(
        "training:\n  - monophone: {max_gaussians: 500, subset: 0}\n"
    )
    done = mfa_install.run(
        program,
        *("train", folder / "corpus", folder / "demo.dict", folder / "demo.zip"),
        *("--config_path", folder / "train.yaml", "--num_jobs", "1", "--no_use_mp"),
        root=folder / "root",
    )
    assert done.returncode == 0, done.stdout
    paths = {"mfa_model": str(folder / "demo.zip"), "mfa_dictionary": str(folder / "demo.dict")}
    return MFA.model_copy(update=paths)


@pytest.mark.slow
def test_the_real_mfa_times_a_batch_with_a_name_and_a_sound(trained, monkeypatch):
    audio, cues, _ = dialog(pause=1.5)
    audio, burst = audio.copy(), cues[0].end + 0.3
    audio[round(burst * SAMPLE_RATE) :][:6400] = np.random.default_rng(0).normal(0, 0.05, 6400)
    longest = max(words := words_of(cues[1]), key=len)
    cues = [
        reworded(cues[0], [*words_of(cues[0]), "*splash*"]),
        reworded(cues[1], [word + word[-1] if word == longest else word for word in words]),
        cues[2],
    ]
    recordings = [(audio, one_story(audio, cues)), (dialog()[0], one_story(*dialog()[:2]))]
    calls, real = [], mfa_install.run
    monkeypatch.setattr(mfa_install, "run", lambda *a, **k: calls.append(a[1]) or real(*a, **k))
    prepared = prepare(trained, None)
    results = align(recordings, trained, prepared)
    assert calls.count("align") == 1
    assert prepared.batch > 1
    assert prepared.revisions["mfa"].startswith("3.")
    for (sound, given), result in zip(recordings, results, strict=True):
        check(given, result)
        assert not result.problems
        builtin = spans(*run(sound, given.stories[0].cues)[0])
        assert 0.001 < np.median(np.abs(spans(*result.stories[0].cues) - builtin)) < 0.05
