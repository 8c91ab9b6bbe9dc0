import json
import socket
import ssl
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from oauth2_provider import cimd

from tests.oauth.apps import PUBLISHER, App


@pytest.fixture(autouse=True)
def _no_guests(settings):
    settings.GUESTS = False


@pytest.fixture
def app(live_url, gm_client):
    """A registered client, whose user is a GM of the main campaign."""
    return App(live_url, gm_client).register()


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, PUBLISHER)])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    signed = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(PUBLISHER)]), False).sign(
        key, hashes.SHA256()
    )
    pem, path = serialization.Encoding.PEM, tmp_path_factory.mktemp("publisher") / "certificate.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(signed.public_bytes(pem) + private)
    return path


class Publisher(HTTPServer):
    """An HTTPS site on loopback that serves metadata documents."""

    def __init__(self, certificate):
        super().__init__(("127.0.0.1", 0), DocumentHandler)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"https://{PUBLISHER}:{self.server_port}/client.json"
        self.document, self.fetches = None, 0

    def publish(self, document):
        self.document = {"client_id": self.url} | document
        return self.url


class DocumentHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.fetches += 1
        self.send_response(200 if self.server.document else 404)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(self.server.document).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def private_publisher(certificate, monkeypatch):
    """Its name resolves to loopback, and no other name resolves at all."""
    resolve = socket.getaddrinfo

    def resolve_locally(host, *args, **kwargs):
        assert host in (PUBLISHER, "127.0.0.1", b"127.0.0.1")
        return resolve("127.0.0.1", *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_locally)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with Publisher(certificate) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def publisher(private_publisher, monkeypatch):
    """The same, taken for a public site."""
    monkeypatch.setattr(cimd, "_ip_is_public", lambda address: address == "127.0.0.1")
    return private_publisher
