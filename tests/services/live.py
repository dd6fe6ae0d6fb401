"""`weblode serve` and `weblode stream` as the processes that users run."""

import os
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.services.servers import free_port, serving


def running(home, *arguments, port=None):
    """Its output is in the home, in a log named after the subcommand."""
    command = [Path(sys.executable).with_name("weblode"), *arguments]
    return serving(command, home.path / f"{arguments[0]}.log", port, env=os.environ | {"WEBLODE_HOME": str(home.path)})


@contextmanager
def running_service(home):
    """Yields its address."""
    port = free_port()
    with running(home, "serve", "--port", str(port), port=port):
        yield f"http://127.0.0.1:{port}"
