"""Asking a camera for a picture. No message here quotes its address, which may hold a password."""

import subprocess
import time
from urllib.parse import quote, unquote, urlsplit

import httpx

from farm.errors import Failure
from image_ingest.settings import LARGEST_PHOTO, CameraSettings

WAIT_SECONDS = 20

_REFUSED = "it refused the login; check username and password_file"

# What ffmpeg may say, and what is told instead.
_RTSP_FAULTS = {
    b"Unauthorized": _REFUSED,
    b"Not Found": "it has no such stream; check url",
    b"Connection refused": "it cannot be reached; check its power and url",
}


def take_snapshot(camera: CameraSettings) -> bytes:
    assert camera.url
    parts = urlsplit(camera.url.get_secret_value())
    host = parts.netloc.rpartition("@")[2]
    login = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
    if camera.username and (password := camera.password):
        login = camera.username, password.get_secret_value()
    if parts.scheme.startswith("http"):
        return _over_http(parts._replace(netloc=host).geturl(), login)
    prefix = ":".join(quote(word, safe="") for word in login) + "@" if login else ""
    return _over_rtsp(parts._replace(netloc=prefix + host).geturl())


def _over_http(url: str, login: tuple[str, str] | None) -> bytes:
    """The password is sent in the clear only to a camera that asks for it so."""
    try:
        with httpx.Client(timeout=WAIT_SECONDS, follow_redirects=True, trust_env=False) as client:
            response, image = _get(client, url, httpx.DigestAuth(*login) if login else None)
            if login and response.status_code == 401 and "digest" not in _challenge(response):
                response, image = _get(client, url, httpx.BasicAuth(*login))
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise Failure(f"it cannot be reached ({type(error).__name__}); check its power and url") from None
    if response.status_code in (401, 403):
        raise Failure(_REFUSED)
    if not response.is_success:
        raise Failure(f"it answered with HTTP {response.status_code}; check url")
    if response.headers.get("content-type", "").startswith(("text/html", "application/json", "multipart/")):
        raise Failure("it sent a page or a stream, not a picture; check that url is that of a snapshot")
    return image


def _challenge(response: httpx.Response) -> str:
    return str(response.headers.get("www-authenticate", "")).lower()


def _get(client: httpx.Client, url: str, auth: httpx.Auth | None) -> tuple[httpx.Response, bytes]:
    deadline, body = time.monotonic() + WAIT_SECONDS, bytearray()
    with client.stream("GET", url, auth=auth) as response:
        if not response.headers.get("content-type", "").startswith("multipart/"):
            for part in response.iter_bytes():
                body += part
                if len(body) > LARGEST_PHOTO or time.monotonic() > deadline:
                    raise Failure("its answer does not end; check that url is that of a snapshot")
    return response, bytes(body)


def _over_rtsp(url: str) -> bytes:
    # The address goes in a playlist on stdin, since every user can read a command line.
    playlist = f"ffconcat version 1.0\nfile '{url.replace(chr(39), '%27')}'\noption rtsp_transport tcp\n"
    command = ["ffmpeg", "-loglevel", "error", "-protocol_whitelist", "pipe,rtsp,rtsps,rtp,tcp,tls"]
    command += ["-f", "concat", "-safe", "0", "-skip_frame", "nokey", "-i", "pipe:0"]
    command += ["-frames:v", "1", "-q:v", "2", "-f", "mjpeg", "pipe:1"]
    try:
        result = subprocess.run(command, input=playlist.encode(), capture_output=True, timeout=WAIT_SECONDS)
    except FileNotFoundError:
        raise Failure("RTSP needs ffmpeg; run: sudo apt install ffmpeg") from None
    except subprocess.TimeoutExpired:
        raise Failure(f"it sent no picture in {WAIT_SECONDS} s; check its power and url") from None
    if not result.stdout:
        said = result.stderr.replace(url.encode(), b"")
        known = (fault for sign, fault in _RTSP_FAULTS.items() if sign in said)
        raise Failure(next(known, "ffmpeg could not read its stream; check its power and url"))
    return result.stdout
