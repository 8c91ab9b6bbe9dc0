"""The SDK's own OAuth client, with Chromium as the GM's browser."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import HTTPServer, SimpleHTTPRequestHandler
from queue import Queue

import httpx2
import pytest
from anyio import to_thread
from django.utils import timezone
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from oauth2_provider.models import AccessToken, Application
from playwright.sync_api import expect

from rolls.models import Roll
from tests.oauth.apps import LIKE_CHATGPT, LIKE_CLAUDE, PUBLISHER, App, outlast_cache, query_of
from tests.support.accounts import PASSWORD
from tests.support.clients import mcp_client


class Storage:
    tokens = client_info = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client_info

    async def set_client_info(self, client_info):
        self.client_info = client_info


class Assistant:
    """Rolls on another thread, and leaves the browser's part to the test."""

    def __init__(self, url, metadata, document_url, era):
        self.url, self.era, self.storage = url, era, Storage()
        self.pages_to_open, self.callbacks = Queue(), Queue()
        metadata = OAuthClientMetadata(**metadata)
        self._auth = OAuthClientProvider(url, metadata, self.storage, self._open, self._callback, document_url)

    async def _open(self, url):
        self.pages_to_open.put(url)

    async def _callback(self):
        answer = query_of(await to_thread.run_sync(lambda: self.callbacks.get(timeout=30)))
        return AuthorizationCodeResult(**answer)

    def roll(self):
        transport = streamable_http_client(self.url, http_client=httpx2.AsyncClient(auth=self._auth, trust_env=False))
        with mcp_client(transport, self.era) as client:
            return client.call("dice_roll", notation="1d20")


class BlankPage(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def another_site():
    with HTTPServer(("127.0.0.1", 0), BlankPage) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("document", "path", "era"),
    [(None, "/mcp/?tools=core", "auto"), (LIKE_CLAUDE, "/mcp", "legacy"), (LIKE_CHATGPT, "/mcp", "auto")],
    ids=["registration", "like Claude", "like ChatGPT"],
)
def test_from_401_to_revocation(live_url, gm_client, other_campaign, new_page, publisher, document, path, era):
    gm_client.user.campaigns.add(other_campaign)
    page = new_page()
    with another_site() as site, ThreadPoolExecutor(1) as thread:
        # Chromium really follows the redirect, which a form-action in the page's policy would block.
        metadata = (document or {"client_name": "Lantern"}) | {"redirect_uris": [f"{site}/callback"]}
        name = metadata["client_name"]
        assistant = Assistant(live_url + path, metadata, document and publisher.publish(metadata), era)
        first_roll = thread.submit(assistant.roll)

        page.goto(assistant.pages_to_open.get(timeout=30))
        page.get_by_label("Username").fill("gm")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading")).to_have_text(f"Connect {name}?")
        expect(page.locator("dl")).to_contain_text(f"{site}/callback")
        expect(page.locator("dl")).to_contain_text(PUBLISHER if document else "chose its own name")
        page.get_by_label("Campaign").select_option(label="Other")
        page.get_by_role("button", name="Allow").click()
        page.wait_for_url(f"{site}/callback?*")
        assistant.callbacks.put(page.url)
        assert first_roll.result(30)["number"] == 1
        assert Application.objects.get().registration_source == ("cimd" if document else "dcr")

        first_tokens = assistant.storage.tokens
        AccessToken.objects.update(expires=timezone.now())
        outlast_cache()
        assert thread.submit(assistant.roll).result(30)["number"] == 2
        assert assistant.storage.tokens.refresh_token != first_tokens.refresh_token
        assert Roll.objects.filter(campaign=other_campaign).count() == 2

    page.goto(f"{live_url}/c/other/connect/")
    expect(page.get_by_role("row").filter(has_text=name)).not_to_contain_text("Never")
    page.get_by_role("button", name=f"Revoke {name}").click()
    expect(page.get_by_text("No app has signed in")).to_be_visible()
    outlast_cache()
    app, tokens = App(live_url, None, assistant.storage.client_info.client_id), assistant.storage.tokens.model_dump()
    assert not app.works(tokens)
    refusal = app.refresh(tokens, client_secret=assistant.storage.client_info.client_secret)
    assert refusal.json()["error"] == "invalid_grant"


def test_a_page_of_another_origin_can_sign_in_and_call_but_not_with_cookies(app, new_page):
    script = """async ([url, options]) => {
        const response = await fetch(url, options).catch(() => null);
        return response && [response.status, response.headers.get("WWW-Authenticate")];
    }"""
    headers = {"Content-Type": "application/json", "MCP-Protocol-Version": "2025-06-18"}
    ping = {"method": "POST", "headers": headers, "body": '{"jsonrpc": "2.0", "id": 1, "method": "ping"}'}
    signed = ping | {"headers": headers | {"Authorization": f"Bearer {app.connect()['access_token']}"}}
    page = new_page(app.browser)
    with another_site() as site:
        page.goto(site)

    def fetch(path, options):
        return page.evaluate(script, [app.url + path, options])

    status, challenge = fetch("/mcp", ping)
    assert (status, "resource_metadata" in challenge) == (401, True)
    assert fetch("/mcp", signed)[0] == 200
    assert fetch("/mcp", signed | {"credentials": "include"}) is None
    for document in ("protected-resource/mcp", "authorization-server"):
        assert fetch(f"/.well-known/oauth-{document}", {"headers": headers})[0] == 200
    for endpoint in ("register", "token", "revoke"):
        assert fetch(f"/oauth/{endpoint}", signed)[0] == 400
    assert fetch(app.consent_path(), {}) is None
