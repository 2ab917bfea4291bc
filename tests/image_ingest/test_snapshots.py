import shutil
import subprocess
from urllib.parse import quote

import pytest
from pydantic import ValidationError

from farm.errors import Failure
from image_ingest.pictures import open_picture
from image_ingest.settings import CameraSettings
from image_ingest.snapshots import take_snapshot
from tests.peers.cameras import BASIC, PASSWORD, USER, http_camera, rtsp_camera


@pytest.fixture
def login(tmp_path):
    (tmp_path / "password").write_text(PASSWORD + "\n")
    return {"username": USER, "password_file": tmp_path / "password"}


def refusal(**settings):
    with pytest.raises(Failure) as caught:
        take_snapshot(CameraSettings(**settings))
    assert "s3cret" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("scheme", [None, "Basic", "Digest"])
def test_http_logs_in_as_the_camera_asks(scheme, login):
    with http_camera(b"picture", scheme, heard=(heard := [])) as address:
        assert take_snapshot(CameraSettings(url=f"http://{address}/snap?channel=0", **login)) == b"picture"
        assert take_snapshot(CameraSettings(url=f"http://{USER}:{quote(PASSWORD)}@{address}/")) == b"picture"
    assert (BASIC in heard) == (scheme == "Basic")


def test_http_faults_are_named_without_the_password():
    with http_camera(b"picture", "Digest") as address:
        assert "refused the login" in refusal(url=f"http://admin:s3cret@{address}/")
    with http_camera(b"<html>", content_type="text/html") as address:
        assert "not a picture" in refusal(url=f"http://{address}/?password=s3cret")
    assert "cannot be reached" in refusal(url=f"http://{address}/?password=s3cret")


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_rtsp_gives_a_frame(login):
    source = "ffmpeg -v error -f lavfi -i color=green:size=160x120 -frames:v 30 -g 5 -f h264 -"
    with rtsp_camera(subprocess.check_output(source.split(), stdin=subprocess.DEVNULL)) as address:
        picture = open_picture(take_snapshot(CameraSettings(url=f"rtsp://{address}/main", **login)))
        assert "refused the login" in refusal(url=f"rtsp://admin:s3cret@{address}/main")
    assert picture.size == (160, 120)
    assert picture.getpixel((80, 60)) == pytest.approx((0, 128, 0), abs=6)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"url": "192.168.1.20/snap.jpg"}, "write an address"),
        ({"url": "http://cam/", "folder": "ftp"}, "keep one"),
        ({"url": "http://cam/", "username": "admin"}, "add password_file"),
        ({"region": [0, 0, 1920, 1080]}, "shares of the picture"),
    ],
)
def test_bad_settings_name_the_fix(settings, message):
    with pytest.raises(ValidationError, match=message):
        CameraSettings(**settings)
