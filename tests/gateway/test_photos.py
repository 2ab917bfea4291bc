"""The daemon's photo jobs and API, with the real worker and the shipped models."""

import base64
import io
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

import pytest
from fastapi.testclient import TestClient
from PIL import Image

from farm.errors import Failure
from gateway.config import Config
from gateway.daemon.health import Health
from gateway.daemon.worker import Worker
from gateway.photos import jobs as photo_work
from gateway.status.photos import camera_troubles, status_lines
from gateway.web.app import build_app
from store import photos
from tests.peers.cameras import http_camera

NOON = datetime(2026, 7, 1, 6, 30, tzinfo=UTC)  # at the farm
HOUR = timedelta(hours=1)


@pytest.fixture(scope="module")
def worker():
    with closing(Worker()) as worker:
        yield worker


@pytest.fixture(scope="module")
def blight(data):
    return min((data / "images/potato/plantvillage2015/early_blight").iterdir()).read_bytes()


@pytest.fixture
def configure(tmp_path):
    def configure(**camera):
        return Config(
            state_dir=tmp_path / "state",
            farm={"timezone": "Asia/Kolkata", "latitude": 20.3, "longitude": 85.8},
            fields={
                "north": {"crop": "potato", "cameras": ["cam"]},
                "east": {"crop": "wheat", "cameras": ["ear"]},
            },
            cameras={"cam": camera},
        )

    return configure


@pytest.fixture
def api(configure, worker):
    app = build_app(configure(), None, worker, Health)
    return TestClient(app, "http://127.0.0.1", client=("127.0.0.1", 1))


def run(jobs, db, now):
    for job in jobs:
        with suppress(Failure):
            job.run(db, now)


def verdicts(db, field):
    return [
        (each.diagnosis.status, each.diagnosis.disease) for each in photos.findings(db, field, NOON - HOUR)
    ]


def test_queued_photos_become_findings(db, configure, worker, blight):
    config = configure()
    for camera, image in [
        ("cam", blight),
        ("cam", blight),
        ("cam", b"junk"),
        ("ear", blight),
        ("stray", blight),
    ]:
        photos.enqueue(db, camera, NOON, image)
    run(photo_work.jobs(config, worker), db, NOON)

    assert photos.queue_length(db) == 0
    assert verdicts(db, "north") == [("ok", "early_blight"), ("unusable", None)]
    [wheat] = photos.findings(db, "east", NOON)
    assert "no photo model for wheat" in wheat.diagnosis.reason
    assert (config.state_dir / wheat.photo).is_file()
    status = "\n".join(status_lines(db, config, NOON))
    assert "early blight (1 sure, 0 unsure)" in status
    assert "camera stray: last photo 2026-07-01T06:30:00Z; in no field" in status


def test_a_damaged_model_does_not_block_the_queue(db, configure, worker, blight):
    config = configure()
    (config.state_dir / "models/photos-wheat").mkdir(parents=True)
    (config.state_dir / "models/photos-wheat/card.json").write_text("{")
    for camera in ("ear", "cam"):
        photos.enqueue(db, camera, NOON, blight)
    run(photo_work.jobs(config, worker), db, NOON)
    assert verdicts(db, "north") == [("ok", "early_blight")]
    [wheat] = photos.findings(db, "east", NOON)
    assert "cannot read the model" in wheat.diagnosis.reason
    assert wheat.photo


def test_a_camera_is_polled_by_day_and_reported_when_dead(db, configure, worker, blight):
    with http_camera(blight, heard=(heard := [])) as address:
        config = configure(url=f"http://{address}/snap")
        jobs = photo_work.jobs(config, worker)
        run(jobs, db, NOON - 12 * HOUR)
        assert not heard
        run(jobs, db, NOON)
    assert verdicts(db, "north") == [("ok", "early_blight")]
    for hours in (1, 2, 3):
        assert camera_troubles(db, config, NOON) == {}
        run(jobs, db, NOON + hours * HOUR)
    assert "cannot be reached" in camera_troubles(db, config, NOON)["cam"]
    assert "no photo since" in camera_troubles(db, config, NOON + 72 * HOUR)["ear"]


def test_a_canopy_is_judged_tile_by_tile_within_its_region(db, configure, worker, blight):
    view = Image.new("RGB", (1536, 512), "black")
    view.paste(Image.open(io.BytesIO(blight)), (512, 256))
    view.save(file := io.BytesIO(), "PNG")
    for region in ([0, 0, 0.5, 1], [0.5, 0, 1, 1]):
        photos.enqueue(db, "cam", NOON, file.getvalue())
        run(photo_work.jobs(configure(canopy=True, region=region), worker), db, NOON)
    assert verdicts(db, "north") == [("ok", "early_blight"), ("unusable", None)]


def test_an_upload_is_explained_and_can_be_corrected(api, db, blight):
    answer = api.post("/api/diagnose?field=north&explain=true", files={"photo": ("a.jpg", blight)}).json()
    assert (answer["file"], answer["status"], answer["disease"]) == ("a.jpg", "ok", "early_blight")
    assert answer["advice"]
    for image in (
        base64.b64decode(answer["heat_map"].partition(",")[2]),
        api.get(f"/api/findings/{answer['id']}/heat-map").content,
        api.get(f"/api/findings/{answer['id']}/photo").content,
    ):
        assert Image.open(io.BytesIO(image)).size == (256, 256)

    assert "'healthy'?" in api.put(f"/api/findings/{answer['id']}/label?disease=helthy").text
    api.put(f"/api/findings/{answer['id']}/label?disease=Late blight").raise_for_status()
    assert [each["disease"] for each in api.get("/api/findings").json()] == ["late_blight"]
    assert [each.label for each in photos.labelled(db, "potato")] == ["late_blight"]


@pytest.mark.parametrize(
    ("query", "form_field", "status", "words"),
    [
        ("crop=Rice", "photo", 200, "not a photo"),
        ("crop=wheat", "photo", 200, "no photo model"),
        ("crop=rise", "photo", 422, "did you mean 'rice'"),
        ("field=nort", "photo", 422, "did you mean 'north'"),
        ("field=north&crop=rice", "photo", 422, "grows potato"),
        ("", "photo", 422, "name the crop"),
        ("crop=rice", "image", 422, "form field `photo`"),
    ],
)
def test_a_bad_upload_is_told_why(api, query, form_field, status, words):
    response = api.post(f"/api/diagnose?{query}", files={form_field: b"junk"})
    assert response.status_code == status
    assert words in response.text
