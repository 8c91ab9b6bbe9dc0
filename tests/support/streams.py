import json
from contextlib import contextmanager

import httpx2
from django.conf import settings


@contextmanager
def open_stream(site, path, after="0.0", client=None, status=200):
    """Yields the events of a live log, signed in as a test client is."""
    cookies = {settings.SESSION_COOKIE_NAME: client.session.session_key} if client else {}
    url = f"{site}/live{path}?after={after}"
    with httpx2.stream("GET", url, cookies=cookies, timeout=20, verify=False) as response:
        assert response.status_code == status
        yield _events(response.iter_lines())


def _events(lines):
    fields = {}
    for line in lines:
        if line:
            name, _, fields[name] = line.partition(": ")
        else:
            yield {"name": fields["event"], "id": fields.get("id"), **json.loads(fields["data"])}
            fields = {}
