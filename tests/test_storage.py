import subprocess
import sys
from pathlib import Path

import pytest

from peppa_data.errors import PeppaError
from peppa_data.storage import Remote, locate, open_range


@pytest.mark.parametrize(
    "typed", ["s3://b/a set", "s3://b/a set/", "S3://b/a set", Path("s3://b/a set")]
)
def test_an_address_is_read_as_people_give_it(typed):
    assert locate(typed) == Remote("s3://b/a set")


@pytest.mark.parametrize("typed", ["s3", "./s3://a", "C:/videos", "Peppa: the film/a"])
def test_a_path_stays_a_path(typed):
    assert locate(typed) == Path(typed)


@pytest.mark.parametrize("typed", ["gs://b/a", "https://example.com/a", "s3://"])
def test_another_address_is_not_taken_for_a_folder(typed):
    with pytest.raises(PeppaError, match="s3://BUCKET/FOLDER"):
        locate(typed)


def test_onnx_runtime_is_told_not_to_report_before_it_can_be_loaded():
    code = "import os, peppa_data; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    assert subprocess.check_output([sys.executable, "-c", code], env={}) == b"1\n"


def test_a_range_that_the_file_no_longer_holds_is_refused(tmp_path):
    (path := tmp_path / "shard").write_bytes(b"0123456789")
    with open_range(path, 4, 6) as file:
        assert file.read() == b"456789"
    with pytest.raises(EOFError), open_range(path, 4, 7):
        pass
