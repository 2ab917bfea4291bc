"""Stand-ins on loopback for network cameras."""

import base64
import hashlib
import socketserver
import struct
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from urllib.request import parse_http_list, parse_keqv_list

USER, PASSWORD = "admin", "p@ss:w'rd"
BASIC = "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()


@contextmanager
def _serving(handler):
    with socketserver.TCPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def _md5(*parts):
    return hashlib.md5(":".join(parts).encode()).hexdigest()


def _digest_fits(header, path):
    if not header.startswith("Digest "):
        return False
    given = parse_keqv_list(parse_http_list(header.removeprefix("Digest ")))
    secret, request = _md5(USER, "cam", PASSWORD), _md5("GET", path)
    return given["response"] == _md5(secret, "n0nce", given["nc"], given["cnonce"], "auth", request)


def http_camera(image, scheme=None, content_type="image/jpeg", heard=None):
    """`heard` is a list that receives each request's Authorization header."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            header = self.headers.get("Authorization", "")
            if heard is not None:
                heard.append(header)
            admitted = {None: True, "Basic": header == BASIC, "Digest": _digest_fits(header, self.path)}[
                scheme
            ]
            self.send_response(200 if admitted else 401)
            self.send_header("WWW-Authenticate", f'{scheme} realm="cam", nonce="n0nce", qop="auth"')
            self.send_header("Content-Type", content_type)
            self.end_headers()
            self.wfile.write(image if admitted else b"")

        def log_message(self, *_):
            pass

    return _serving(Handler)


def rtsp_camera(h264):
    """Plays a raw H.264 stream, whose units must each fit a packet, interleaved over TCP."""
    description = "v=0\r\ns=cam\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:v\r\n"
    answers = {
        "DESCRIBE": f"Content-Length: {len(description)}\r\n\r\n{description}",
        "SETUP": "Session: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n\r\n",
    }

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            with suppress(OSError):
                while method := self.rfile.readline().decode().partition(" ")[0]:
                    lines = iter(lambda: self.rfile.readline().decode().strip(), "")
                    headers = dict(line.split(": ", 1) for line in lines)
                    status, rest = "200 OK", answers.get(method, "\r\n")
                    if headers.get("Authorization") != BASIC:
                        status, rest = "401 Unauthorized", 'WWW-Authenticate: Basic realm="cam"\r\n\r\n'
                    self.wfile.write(f"RTSP/1.0 {status}\r\nCSeq: {headers['CSeq']}\r\n{rest}".encode())
                    if method == "PLAY":
                        self.play()
                        break

        def play(self):
            for number, unit in enumerate(h264.split(b"\0\0\1")[1:]):
                packet = struct.pack(">BBHII", 0x80, 96, number, number * 9000, 1) + unit.rstrip(b"\0")
                self.wfile.write(struct.pack(">cBH", b"$", 0, len(packet)) + packet)

    return _serving(Handler)
