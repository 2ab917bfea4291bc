"""The size of a photo, and uploads to a scratch daemon on loopback."""

import os
import socket
import time
from contextlib import ExitStack

import httpx
from PIL import Image

from farm.errors import BadInput
from fuzz.limits import Limit, size_in
from gateway.pages.routes import MOST_PHOTOS
from gateway.views.uploads import MOST_WAITING
from image_ingest import pictures
from image_ingest.settings import LARGEST_PHOTO
from tests.peers.servers import Daemon

# An upload from a phone with a poor signal, which has got this far.
UNFINISHED = (
    b"POST /api/diagnose?crop=rice HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 4000000\r\n"
    b"Content-Type: multipart/form-data; boundary=x\r\n\r\n"
    b'--x\r\nContent-Disposition: form-data; name="photo"; filename="a.jpg"\r\n\r\n'
).ljust(2_000_000)


def picture(kind):
    return lambda file, size: Image.new("RGB", (10_000, size // 10_000), "green").save(file, kind)


def photo(file, size):
    picture("JPEG")(file, 4_000_000)
    os.truncate(file, size)


def open_photo(file):
    try:
        pictures.open_picture(pictures.read_photo(file))
    except pictures.Unusable as error:
        raise BadInput(error) from error


def post(daemon, path, count, refusal, **form):
    files = [("photo", ("a.jpg", pictures.to_jpeg(Image.new("RGB", (4000, 3000), "green"))))] * count
    answer = httpx.post(daemon.url + path, data=form, files=files, timeout=300, trust_env=False)
    daemon.stop()
    if answer.status_code == refusal:
        raise BadInput(f"status {refusal}")
    assert not answer.is_error, answer.text


def form(file):
    with Daemon(file.parent) as daemon:
        post(daemon, "/diagnose", size_in(file), 422, of="crop:rice")


def uploads(file):
    with Daemon(file.parent) as daemon, ExitStack() as phones:
        for _ in range(size_in(file) - 1):
            phones.enter_context(socket.create_connection(("127.0.0.1", daemon.port))).sendall(UNFINISHED)
        time.sleep(2)
        post(daemon, "/api/diagnose?crop=rice", 1, 429)


LIMITS = {
    "photo": Limit(LARGEST_PHOTO, open_photo, photo),
    "pixels": Limit(pictures.MOST_PIXELS, open_photo, picture("PNG"), step=10_000),
    "jpeg": Limit(pictures.MOST_JPEG_PIXELS, open_photo, picture("JPEG"), step=10_000),
    "form": Limit(MOST_PHOTOS, form),
    "uploads": Limit(MOST_WAITING, uploads),
}
