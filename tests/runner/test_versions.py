import pytest

from peppa_data.runner import versions
from peppa_data.runner.steps import align, features, frames, sync


@pytest.mark.parametrize(
    ("step", "module", "matters"),
    [
        (sync.sync, "stages/trim/layout.py", True),
        (sync.sync, "speech/lexicon.py", True),
        (align.align, "speech/wav2vec2.py", True),
        (align.align, "stages/align/builtin.py", True),  # imported inside a function
        (features.image_features, "features/resnet50/in_onnx.py", True),
        (frames.frames, "media/container.py", True),
        (frames.frames, "features/mfcc.py", False),
        (frames.frames, "stages/tag/series.py", False),
        (features.image_features, "cli/build.py", False),
    ],
)
def test_a_step_is_redone_when_code_that_it_runs_changes(monkeypatch, step, module, matters):
    before, checksum = versions.version(step), versions._checksum
    changed = versions._PACKAGE / module
    assert changed.is_file()
    monkeypatch.setattr(versions, "_checksum", lambda f: b"new" if f == changed else checksum(f))
    assert (versions.version.__wrapped__(step) != before) == matters
