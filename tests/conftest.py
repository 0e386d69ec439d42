import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def reference():
    """The folder of real speech, video and subtitles, which is not part of the repository."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("PEPPA_REFERENCE_DATA", default))
    if not folder.is_dir():
        pytest.skip("no reference data: set PEPPA_REFERENCE_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The demo series, built once. Tests that change anything use `series`."""
    from tests.series import Series

    made = Series.make(tmp_path_factory.mktemp("built"))
    made.build()
    return made


@pytest.fixture
def series(built, tmp_path):
    """A copy of `built`, cache included, for one test to change."""
    return built.copy(tmp_path / "copy")


@pytest.fixture(scope="session")
def bucket(tmp_path_factory):
    from tests.s3 import s3_server

    with s3_server(tmp_path_factory.mktemp("s3")) as remote:
        yield remote
