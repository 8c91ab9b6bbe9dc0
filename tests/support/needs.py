import os
import shutil
import socket

import pytest


def find_program(*names):
    """The first of these that is installed. Without any, the test is skipped, or fails in CI, which must have all."""
    for name in names:
        if path := shutil.which(name):
            return path
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return give_up(f"{names[0]} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
