import subprocess
from contextlib import contextmanager

from tests.support.needs import find_program
from tests.support.waiting import wait_until_listening

# Nothing is said about headers, so nginx sends its upstream's name as Host, and neither scheme nor address.
CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    upstream rollbook_instances {{ {servers} }}
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate cert.pem;
        ssl_certificate_key key.pem;
        add_header X-Instance $upstream_addr always;
        location / {{ proxy_pass http://rollbook_instances; }}
    }}
}}
"""
CERTIFICATE = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost"


@contextmanager
def tls_proxy(folder, port, upstream_ports):
    """nginx on loopback, taking the upstreams in turn. Yields the certificate to trust."""
    nginx, openssl = find_program("nginx"), find_program("openssl")
    command = [openssl, *CERTIFICATE.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    servers = " ".join(f"server 127.0.0.1:{each} max_fails=0;" for each in upstream_ports)
    (folder / "nginx.conf").write_text(CONFIG.format(port=port, servers=servers))
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_until_listening(process, port)
            yield folder / "cert.pem"
        finally:
            process.terminate()
