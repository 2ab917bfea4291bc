import asyncio
import socket
import ssl
import subprocess
import time
from contextlib import ExitStack, closing, suppress

import httpx

from gateway.web import server
from gateway.web.server import open_port, serving
from tests.peers.servers import free_port, program


def serve(site, use):
    async def run():
        with open_port(site.config.web) as port:
            async with serving(site.app, port, site.config.web):
                return await use(site.config.web.port)

    return asyncio.run(run())


def test_a_login_over_tls(site):
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    names = ["-subj", "/CN=gateway", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([program("openssl"), *options.split(), *names], cwd=site.folder, check=True)
    site.start(f'port = {free_port()}\ncert_file = "cert.pem"\nkey_file = "key.pem"', admin=True)
    trust = ssl.create_default_context(cafile=site.folder / "cert.pem")

    async def use(port):
        async with httpx.AsyncClient(
            base_url=f"https://127.0.0.1:{port}", verify=trust, trust_env=False
        ) as http:
            assert "Secure" in (await site.log_in(http)).headers["set-cookie"]
            return (await http.get("/whoami")).json()["user"]

    assert serve(site, use) == "admin"


def test_behind_a_proxy_each_visitor_has_their_own_attempts(site):
    site.start(f'port = {free_port()}\nurl = "https://farm.example.org"', admin=True)

    async def use(port):
        async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", trust_env=False) as http:
            statuses = []
            for last in (1, 1, 1, 1, 1, 1, 2):
                http.headers["X-Forwarded-For"] = f"192.0.2.{last}"
                statuses.append((await site.log_in(http, password="wrong")).status_code)
            return statuses

    assert serve(site, use) == [403] * 5 + [429, 403]


def test_connections_that_are_too_many_or_say_nothing_are_closed(site, monkeypatch):
    monkeypatch.setattr(server, "MOST_CONNECTIONS", 2)
    site.start(f"port = {free_port()}")

    async def use(port):
        async def connect(request):
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writers.enter_context(closing(writer)).write(request)
            with suppress(ConnectionResetError):
                return await asyncio.wait_for(reader.read(12), 30)
            return b""

        whole = b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
        with ExitStack() as writers:
            with monkeypatch.context() as impatient:
                impatient.setattr(server, "GREETING_S", 0.1)
                assert await connect(whole[:-2]) == b""
            return [await connect(whole) for _ in range(3)]

    assert serve(site, use) == [b"HTTP/1.1 200", b"HTTP/1.1 200", b""]


def test_a_connection_that_comes_during_a_reload_does_not_keep_the_old_config(site):
    web = site.start().config.web.model_copy(update={"port": free_port()})

    async def run():
        with open_port(web) as port, socket.socket() as visitor:
            async with serving(site.app, port, web):
                await asyncio.sleep(0.05)
                visitor.connect(("127.0.0.1", web.port))
                visitor.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
                time.sleep(0.15)  # as reading a config does, so that the server meets both at once
            return visitor.recv(4096)

    assert b"connection: close" in asyncio.run(run()).lower()
