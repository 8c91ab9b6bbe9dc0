import socket
import time

PATIENCE_SECONDS = 60  # only a failing test waits this long


def wait_for(condition):
    """Calls it until it returns something true, and returns that."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return found


def wait_until_listening(process, port):
    def listens():
        assert process.poll() is None, f"{process.args[0]} has stopped"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    wait_for(listens)
