"""A real S3 server on loopback: SeaweedFS."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

import fsspec
import pytest

from peppa_data.storage import Remote

KEY, SECRET, BUCKET = "tester", "only-for-this-test", "bucket"
_SERVICES = "master", "volume", "filer", "s3"


def free_ports(count):
    with ExitStack() as stack:
        taken = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in taken]


@contextmanager
def s3_server(folder):
    """Point this process and its children at a new server, and give its one bucket."""
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS is not on PATH: see docs/development.md")
    user = {"credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]}
    (folder / "users.json").write_text(json.dumps({"identities": [{"name": KEY, **user}]}))
    names = [f"{service}.port{kind}" for service in _SERVICES for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    command = ["weed", "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3"]
    command += [f"-s3.config={folder}/users.json", "-s3.port.iceberg=0", "-master.telemetry=false"]
    command += ["-volume.max=100", "-master.volumeSizeLimitMB=256", "-master.electionTimeout=1s"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    with (
        pytest.MonkeyPatch.context() as patch,
        (folder / "log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log, cwd=folder) as server,
    ):
        try:
            for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
                patch.delenv(name)
            patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{ports['s3.port']}")
            patch.setenv("AWS_ACCESS_KEY_ID", KEY)
            patch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
            patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
            patch.setenv("no_proxy", "127.0.0.1", prepend=",")
            fsspec.get_filesystem_class("s3").clear_instance_cache()
            deadline = time.monotonic() + 90
            while not _listens(ports["s3.port"]):
                assert server.poll() is None, (folder / "log").read_text()
                assert time.monotonic() < deadline, (folder / "log").read_text()
                time.sleep(0.2)
            fsspec.filesystem("s3").mkdir(BUCKET)
            yield Remote(f"s3://{BUCKET}")
        finally:
            server.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def upload(folder, remote):
    for path in folder.rglob("*"):
        if path.is_file():
            (remote / path.relative_to(folder).as_posix()).write_bytes(path.read_bytes())
    return remote
