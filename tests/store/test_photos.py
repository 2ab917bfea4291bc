from datetime import UTC, datetime, timedelta

from store import cameras, photos

NOW = datetime(2026, 7, 1, tzinfo=UTC)
DAY = timedelta(days=1)


def test_a_flood_is_bounded_and_shuts_no_other_camera_out(db):
    with db:
        for _ in range(photos.CAMERA_PHOTOS + 7):
            photos.enqueue(db, "flood", NOW, b"x")
        photos.enqueue(db, "calm", NOW, b"")
    assert photos.queue_length(db) == photos.CAMERA_PHOTOS + 1
    assert cameras.list_cameras(db)["flood"].dropped == 7
    assert [(photo.camera, photo.image) for photo in photos.next_queued(db, 2)] == [
        ("flood", b"x"),
        ("calm", b""),
    ]


def test_the_queue_is_bounded_in_bytes(db, monkeypatch):
    monkeypatch.setattr(photos, "QUEUE_BYTES", 250)
    for camera in "abcd":
        photos.enqueue(db, camera, NOW, bytes(100))
    assert photos.queue_length(db) == 2


def test_a_camera_is_dead_when_silent_or_blind(db):
    def trouble(days):
        return cameras.list_cameras(db)["cam"].trouble(NOW + days * DAY, 2 * DAY)

    cameras.expect(db, "cam", NOW)
    assert trouble(1) is None
    assert trouble(3) == "no photo since 2026-07-01T00:00:00Z"
    cameras.note_photo(db, "cam", NOW + 3 * DAY, None)
    assert trouble(4) is None
    cameras.note_photo(db, "cam", NOW + 6 * DAY, "blurred")
    assert trouble(6) == "no usable photo since 2026-07-04T00:00:00Z: blurred"
