"""A Ray cluster of one machine, for a build that is given no other.

It lives in a process of its own, because Ray is slow to end and leaves processes behind if it is
stopped while it starts. This way all of it can be killed at any moment.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from peppa_data.errors import PeppaError
from peppa_data.runner.process import answer_pipe, kill_family, start_module

_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this keeps Ray to loopback
}
"""Ray's ports must be closed to other machines, since whoever reaches them can run code."""


@contextmanager
def local_ray(cores: int) -> Iterator[str]:
    """Start it, and give its address."""
    from ray._private import ray_constants

    before = ray_constants.ENABLE_RAY_CLUSTER
    with start_module(__name__, str(cores), _ENVIRONMENT) as head:
        try:
            assert head.stdout
            if not (address := head.stdout.readline().decode().strip()):
                raise PeppaError("Ray could not start on this machine. Its own message is above.")
            # Or this process would put the machine's outside address in place of 127.0.0.1.
            ray_constants.ENABLE_RAY_CLUSTER = False
            yield address
        finally:
            ray_constants.ENABLE_RAY_CLUSTER = before
            kill_family(head.pid)


def main(cores: int) -> None:
    answer = answer_pipe()
    import ray

    quiet: dict[str, Any] = {
        "logging_level": "error",
        "log_to_driver": False,
        "include_dashboard": False,
    }
    try:
        started: Any = ray.init("local", num_cpus=cores, object_store_memory=2**28, **quiet)
        answer.write(f"{started.address_info['gcs_address']}\n".encode())
        answer.flush()
        sys.stdin.read()  # until the build is gone
    except BrokenPipeError:
        pass
    kill_family(os.getpid())


if __name__ == "__main__":
    main(int(sys.argv[1]))
